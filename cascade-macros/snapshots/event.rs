#[event]
pub struct Died(pub Entity);

// expands to

#[derive(::cascade::__private::Describe)]
#[cascade(event)]
pub struct Died(pub Entity);
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl __cascade::Event for Died {
        const INFO: &'static __cascade::TypeInfo = &__cascade::TypeInfo {
            name: __cascade::Name::new(__cascade::site!(365983658u32, "Died"), &[]),
            kind: __cascade::Kind::Event,
            shape: unsafe {
                __cascade::Shape::of_struct::<
                    Self,
                >(
                    "Died",
                    &[
                        __cascade::Probe::<Entity>::choose(__cascade::Uncompared)
                            .field::<Entity>()
                            .at("", __cascade::offset_of!(Self, 0)),
                    ],
                    __cascade::None,
                )
            },
            codec: __cascade::None,
        };
    }
};
