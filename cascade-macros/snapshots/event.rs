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
            name: __cascade::Name::new(__cascade::site!(365983658u32, "Died")),
            kind: __cascade::Kind::Event,
            shape: unsafe {
                __cascade::Shape::of_struct(
                    "Died",
                    const {
                        let mut __room = __cascade::MaybeUninit::<Self>::uninit();
                        let __value = &raw mut __room as *mut Self;
                        let Self { 0: ref mut __a0 } = *__value;
                        &[
                            __cascade::Probe::<Entity>::choose(__cascade::Uncompared)
                                .field::<Entity>()
                                .at("", __value as _, __a0),
                        ]
                    },
                    __cascade::Probe::<Self>::OWN_OPS,
                    __cascade::Probe::<Self>::HAS_DROP,
                )
            },
            codec: __cascade::Probe::<Self>::CODEC,
        };
    }
};
