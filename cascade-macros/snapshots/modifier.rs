#[modifier(Hit, priority = 10)]
fn vulnerable(hit: Hit, _: &Vulnerable) -> Hit {
    Hit(hit.0 * 2)
}

// expands to

fn vulnerable(hit: Hit, _: &Vulnerable) -> Hit {
    Hit(hit.0 * 2)
}
#[doc(hidden)]
pub enum r#vulnerable {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#vulnerable {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::with_priority(
                __cascade::Rule::new(
                    __cascade::site!(365983660u32, "vulnerable"),
                    __cascade::RuleKind::Modifier,
                    &[__cascade::Access::fact::<Hit>(__cascade::Usage::Trigger)],
                    &[
                        <&Vulnerable as __cascade::Param<
                            __cascade::role::Reducer,
                        >>::ACCESS,
                        <Hit as __cascade::Revision<Hit>>::ACCESS,
                    ],
                    false,
                    &__cascade::Loop(Self::run),
                ),
                10,
            ),
        );
        fn run(__cx: &__cascade::Context<'_>, __table: __cascade::Lent<'_>) {
            let _ = (
                <&Vulnerable as __cascade::Param<__cascade::role::Reducer>>::ACCESS,
                <Hit as __cascade::Revision<Hit>>::ACCESS,
            );
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let __1 = <&Vulnerable as __cascade::Param<
                __cascade::role::Reducer,
            >>::bind(__ports);
            let mut __outlet = <Hit as __cascade::Revision<Hit>>::bind(__ports);
            let (__calls, mut __next) = (__cx.triggers().of::<Hit>(), __cx.start());
            while __next < __calls.len() {
                let __trigger = __calls.row(__next);
                let __call = __cascade::Call::new(__next, __trigger.0);
                '__call: {
                    let __cascade::Some(__1) = __1.fetch(__call) else {
                        __cx.skip();
                        break '__call;
                    };
                    <Hit as __cascade::Revision<
                        Hit,
                    >>::land(
                        vulnerable(__cascade::duplicate(__trigger.1), __1),
                        &mut (__outlet),
                        __call,
                    );
                }
                __next += 1;
            }
        }
    }
};
