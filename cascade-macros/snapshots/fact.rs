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
            name: __cascade::Name::new(__cascade::site!(365983656u32, "Damage"), &[]),
            kind: __cascade::Kind::Bag,
            shape: unsafe {
                __cascade::Shape::of_struct::<
                    Self,
                >(
                    "Damage",
                    &[
                        __cascade::Probe::<u32>::WAY
                            .field::<u32>()
                            .at("amount", __cascade::offset_of!(Self, amount)),
                    ],
                    __cascade::Some(|__fact| match __fact {
                        Self { amount: __priority, .. } => {
                            <u32 as __cascade::Priority>::widen(__priority)
                        }
                    }),
                )
            },
            codec: __cascade::Probe::<Self>::CODEC,
        };
        type Class = __cascade::IsFact;
    }
    impl __cascade::Fact for Damage {}
};
