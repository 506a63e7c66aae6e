#[fact(bag)]
pub struct Damage {
    #[priority]
    pub amount: u32,
}

// expands to

#[derive(::cascade::__private::Describe)]
#[cascade(fact bag)]
pub struct Damage {
    #[priority]
    pub amount: u32,
}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl __cascade::Data for Damage {
        const INFO: &'static __cascade::TypeInfo = &__cascade::TypeInfo {
            name: __cascade::Name::new(__cascade::site!(365983656u32, "Damage")),
            kind: __cascade::Kind::Bag,
            shape: unsafe {
                __cascade::Shape::of_struct(
                    "Damage",
                    const {
                        let mut __room = __cascade::MaybeUninit::<Self>::uninit();
                        let __value = &raw mut __room as *mut Self;
                        let Self { amount: ref mut __a0 } = *__value;
                        &[
                            __cascade::Probe::<u32>::WAY
                                .field::<u32>()
                                .at("amount", __value as _, __a0),
                        ]
                    },
                    __cascade::Probe::<Self>::OWN_OPS
                        .with_priority(|__fact| match __fact {
                            Self { amount: __priority, .. } => {
                                <u32 as __cascade::Priority>::widen(__priority)
                            }
                        }),
                    __cascade::Probe::<Self>::HAS_DROP,
                )
            },
            codec: __cascade::Probe::<Self>::CODEC,
        };
        type Class = __cascade::IsFact;
    }
    impl __cascade::Fact for Damage {}
};
