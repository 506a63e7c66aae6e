cascade::register!(plan, place, Teleported, again = [Pushed]);

// expands to

#[doc(hidden)]
pub const __CASCADE: ::cascade::__private::Item<'static> = {
    use ::cascade::__private::{self as __cascade, traits::*};
    __cascade::Item::Feature(
        &__cascade::Feature {
            site: __cascade::site!(365983661u32),
            items: &[plan::__CASCADE, place::__CASCADE, Teleported::__CASCADE],
            again: &[__cascade::Item::fact::<Pushed>()],
            confinement: __cascade::Confinement {
                may_emit: __cascade::None,
                may_read: __cascade::None,
            },
        },
    )
};
