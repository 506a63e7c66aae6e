#[reducer(on = MoveRequested)]
fn plan(request: &MoveRequested, at: &Position) -> MoveCandidate {
    MoveCandidate { to: at.cell.step(request.dir) }
}

// expands to

fn plan(request: &MoveRequested, at: &Position) -> MoveCandidate {
    MoveCandidate {
        to: at.cell.step(request.dir),
    }
}
#[doc(hidden)]
pub(crate) enum r#plan {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#plan {
        pub const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule {
                site: __cascade::site!(365983660u32, "plan"),
                kind: __cascade::RuleKind::Reducer,
                conditions: &[
                    __cascade::Access::fact::<MoveRequested>(__cascade::Usage::Trigger),
                ],
                signature: &[
                    __cascade::Access::fact::<MoveRequested>(__cascade::Usage::One),
                    <&Position as __cascade::Param<__cascade::role::Reducer>>::ACCESS,
                    <MoveCandidate as __cascade::Outcome>::ACCESS,
                ],
                run: Self::run,
            },
        );
        fn run(__cx: &__cascade::Context<'_>) {
            let _ = (
                <&Position as __cascade::Param<__cascade::role::Reducer>>::ACCESS,
                <MoveCandidate as __cascade::Outcome>::ACCESS,
            );
            __cx.pass_port();
            let __1 = <&Position as __cascade::Param<
                __cascade::role::Reducer,
            >>::bind(__cx);
            let __triggers = __cx.triggers().of::<MoveRequested>();
            let __outlet = <MoveCandidate as __cascade::Outcome>::bind(__cx);
            let mut __calls = __cx.calls();
            while __calls.has_next() {
                let __call = __calls.next_index();
                let __trigger = __triggers.row(__call);
                let __call = __cascade::Call::new(__call, __trigger.0);
                let __cascade::Some(__1) = __1.fetch(__call) else {
                    __cx.skip();
                    continue;
                };
                <MoveCandidate as __cascade::Outcome>::land(
                    plan(__trigger.1, __1),
                    &(__outlet),
                    __call,
                );
            }
        }
    }
};
