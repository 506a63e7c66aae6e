#[veto(MoveRequested)]
fn root(rooted: Option<&Rooted>) -> bool {
    rooted.is_some()
}

// expands to

fn root(rooted: Option<&Rooted>) -> bool {
    rooted.is_some()
}
#[doc(hidden)]
pub enum r#root {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#root {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::new(
                __cascade::site!(365983660u32, "root"),
                __cascade::RuleKind::Veto,
                &[__cascade::Access::fact::<MoveRequested>(__cascade::Usage::Trigger)],
                &[
                    <Option<
                        &Rooted,
                    > as __cascade::Param<__cascade::role::Reducer>>::ACCESS,
                    <bool as __cascade::Verdict>::ACCESS,
                ],
                false,
                &__cascade::Loop(Self::run),
            ),
        );
        fn run(__cx: &__cascade::Context<'_>, __table: __cascade::Lent<'_>) {
            let _ = (
                <Option<&Rooted> as __cascade::Param<__cascade::role::Reducer>>::ACCESS,
                <bool as __cascade::Verdict>::ACCESS,
            );
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let __0 = <Option<
                &Rooted,
            > as __cascade::Param<__cascade::role::Reducer>>::bind(__ports);
            let mut __outlet = <bool as __cascade::Verdict>::bind(__ports);
            let (__calls, mut __next) = (
                __cx.triggers().of::<MoveRequested>(),
                __cx.start(),
            );
            while __next < __calls.len() {
                let __trigger = __calls.row(__next);
                let __call = __cascade::Call::new(__next, __trigger.0);
                '__call: {
                    let __cascade::Some(__0) = __0.fetch(__call) else {
                        __cx.skip();
                        break '__call;
                    };
                    <bool as __cascade::Verdict>::land(
                        root(__0),
                        &mut (__outlet),
                        __call,
                    );
                }
                __next += 1;
            }
        }
    }
};
