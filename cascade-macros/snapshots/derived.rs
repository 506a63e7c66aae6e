#[derived]
fn max_health(base: &Base) -> MaxHealth {
    MaxHealth(base.0 * 10)
}

// expands to

fn max_health(base: &Base) -> MaxHealth {
    MaxHealth(base.0 * 10)
}
#[doc(hidden)]
pub enum r#max_health {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#max_health {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::check_derived_param(
                __cascade::Rule::new(
                    __cascade::site!(365983660u32, "max_health"),
                    __cascade::RuleKind::Derived,
                    &[],
                    &[
                        <&Base as __cascade::Param<__cascade::role::Derived>>::ACCESS,
                        <MaxHealth as __cascade::Derivation>::ACCESS,
                    ],
                    false,
                    &__cascade::Loop(Self::run),
                ),
                0usize,
            ),
        );
        fn run(__cx: &__cascade::Context<'_>, __table: __cascade::Lent<'_>) {
            let _ = (
                <&Base as __cascade::Param<__cascade::role::Derived>>::ACCESS,
                <MaxHealth as __cascade::Derivation>::ACCESS,
            );
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let __0 = <&Base as __cascade::Param<
                __cascade::role::Derived,
            >>::bind(__ports);
            let mut __outlet = <MaxHealth as __cascade::Derivation>::bind(__ports);
            let (__calls, mut __next) = (__cx.causes(), __cx.start());
            while __next < __calls.end() {
                let __call = __calls.call(__next);
                '__call: {
                    let __cascade::Some(__0) = __0.fetch(__call) else {
                        __cx.skip();
                        break '__call;
                    };
                    <MaxHealth as __cascade::Derivation>::land(
                        max_health(__0),
                        &mut (__outlet),
                        __call,
                    );
                }
                __next += 1;
            }
        }
    }
};
