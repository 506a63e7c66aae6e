cascade::register!(plan, place, Teleported, again = [Pushed]);

// expands to

#[doc(hidden)]
pub const __CASCADE_FEATURE_OR_ITEM: ::cascade::__private::Item<'static> = {
    use ::cascade::__private::{self as __cascade, traits::*};
    __cascade::Item::Feature(
        &__cascade::Feature {
            site: __cascade::site!(365983661u32),
            items: &[
                plan::__CASCADE_FEATURE_OR_ITEM,
                place::__CASCADE_FEATURE_OR_ITEM,
                Teleported::__CASCADE_FEATURE_OR_ITEM,
            ],
            again: &[__cascade::Item::fact::<Pushed>()],
            confinement: __cascade::Confinement {
                may_emit: __cascade::None,
                may_read: __cascade::None,
            },
        },
    )
};
