#[reducer(on = Effect::Attack(power))]
fn attack(power: u32) {
    assert!(power > 0);
}

// expands to

fn attack(power: u32) {
    assert!(power > 0);
}
#[doc(hidden)]
pub enum r#attack {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#attack {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::new(
                    __cascade::site!(365983660u32, "attack"),
                    __cascade::RuleKind::Reducer,
                    &[__cascade::Access::fact::<Effect>(__cascade::Usage::Trigger)],
                    &[<() as __cascade::Outcome>::ACCESS],
                    false,
                    &__cascade::Loop(Self::run),
                )
                .with_pattern(
                    &["Attack"],
                    __cascade::Pattern::new::<
                        Effect,
                    >(
                        #[allow(unused_variables)]
                        |__value| __cascade::matches!(__value, Effect::Attack(power)),
                    ),
                ),
        );
        fn run(__cx: &__cascade::Context<'_>, __table: __cascade::Lent<'_>) {
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let (__calls, mut __next) = (__cx.triggers().of::<Effect>(), __cx.start());
            while __next < __calls.len() {
                let __trigger = __calls.row(__next);
                let __call = __cascade::Call::new(__next, __trigger.0);
                '__call: {
                    #[allow(unreachable_patterns)]
                    let (__0,) = match __trigger.1 {
                        Effect::Attack(power) => (power,),
                        _ => {
                            __cx.skip();
                            break '__call;
                        }
                    };
                    attack(__cascade::clone_field(__0));
                }
                __next += 1;
            }
        }
    }
};
