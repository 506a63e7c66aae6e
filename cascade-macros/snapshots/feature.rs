#[cascade::feature(may_emit = [Damage])]
pub mod traps {
    #[fact]
    pub struct Sprung;

    #[reducer(on = Sprung)]
    fn spike() -> Damage {
        Damage(3)
    }
}

// expands to

pub mod traps {
    #[fact]
    pub struct Sprung;
    #[reducer(on = Sprung)]
    #[__cascade_listed]
    fn spike() -> Damage {
        Damage(3)
    }
    #[doc(hidden)]
    pub const __CASCADE_FEATURE_OR_ITEM: ::cascade::__private::Item<'static> = {
        use ::cascade::__private::{self as __cascade, traits::*};
        __cascade::Item::Feature(
            &__cascade::Feature {
                site: __cascade::site!(365983661u32),
                items: &[
                    self::Sprung::__CASCADE_FEATURE_OR_ITEM,
                    self::spike::__CASCADE_FEATURE_OR_ITEM,
                ],
                again: &[],
                confinement: __cascade::Confinement {
                    may_emit: __cascade::Some(&[Damage::__CASCADE_FEATURE_OR_ITEM]),
                    may_read: __cascade::None,
                },
            },
        )
    };
}
