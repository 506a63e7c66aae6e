#[veto(MoveRequested)]
fn root(rooted: Option<&Rooted>) -> bool {
    rooted.is_some()
}

// expands to

fn root(rooted: Option<&Rooted>) -> bool {
    rooted.is_some()
}
#[doc(hidden)]
pub(crate) enum r#root {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#root {
        pub const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule {
                site: __cascade::site!(365983660u32, "root"),
                kind: __cascade::RuleKind::Veto,
                conditions: &[
                    __cascade::Access::fact::<MoveRequested>(__cascade::Usage::Trigger),
                ],
                signature: &[
                    <Option<
                        &Rooted,
                    > as __cascade::Param<__cascade::role::Reducer>>::ACCESS,
                    <bool as __cascade::Verdict>::ACCESS,
                ],
                run: Self::run,
            },
        );
        fn run(__cx: &__cascade::Context<'_>) {
            let _ = (
                <Option<&Rooted> as __cascade::Param<__cascade::role::Reducer>>::ACCESS,
                <bool as __cascade::Verdict>::ACCESS,
            );
            let __0 = <Option<
                &Rooted,
            > as __cascade::Param<__cascade::role::Reducer>>::bind(__cx);
            let __triggers = __cx.triggers().of::<MoveRequested>();
            let __outlet = <bool as __cascade::Verdict>::bind(__cx);
            let mut __calls = __cx.calls();
            while __calls.has_next() {
                let __call = __calls.next_index();
                let __trigger = __triggers.row(__call);
                let __call = __cascade::Call::new(__call, __trigger.0);
                let __cascade::Some(__0) = __0.fetch(__call) else {
                    __cx.skip();
                    continue;
                };
                <bool as __cascade::Verdict>::land(root(__0), &(__outlet), __call);
            }
        }
    }
};
