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
pub enum r#plan {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#plan {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::new(
                __cascade::site!(365983660u32, "plan"),
                __cascade::RuleKind::Reducer,
                &[__cascade::Access::fact::<MoveRequested>(__cascade::Usage::Trigger)],
                &[
                    <&Position as __cascade::Param<__cascade::role::Reducer>>::ACCESS,
                    <MoveCandidate as __cascade::Outcome>::ACCESS,
                ],
                false,
                &__cascade::Loop(Self::run),
            ),
        );
        fn run(__cx: &__cascade::Context<'_>, __table: __cascade::Lent<'_>) {
            let _ = (
                <&Position as __cascade::Param<__cascade::role::Reducer>>::ACCESS,
                <MoveCandidate as __cascade::Outcome>::ACCESS,
            );
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let __1 = <&Position as __cascade::Param<
                __cascade::role::Reducer,
            >>::bind(__ports);
            let mut __outlet = <MoveCandidate as __cascade::Outcome>::bind(__ports);
            let (__calls, mut __next) = (
                __cx.triggers().of::<MoveRequested>(),
                __cx.start(),
            );
            while __next < __calls.len() {
                let __trigger = __calls.row(__next);
                let __call = __cascade::Call::new(__next, __trigger.0);
                '__call: {
                    let __cascade::Some(__1) = __1.fetch(__call) else {
                        __cx.skip();
                        break '__call;
                    };
                    <MoveCandidate as __cascade::Outcome>::land(
                        plan(__trigger.1, __1),
                        &mut (__outlet),
                        __call,
                    );
                }
                __next += 1;
            }
        }
    }
};
