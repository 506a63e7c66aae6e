#[committer]
fn place(moved: &Moved) -> Position {
    Position { cell: moved.to }
}

// expands to

fn place(moved: &Moved) -> Position {
    Position { cell: moved.to }
}
#[doc(hidden)]
pub enum r#place {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#place {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::check_output(
                __cascade::Rule::check_param(
                    __cascade::Rule::new(
                        __cascade::site!(365983660u32, "place"),
                        __cascade::RuleKind::Committer,
                        &[],
                        &[
                            <&Moved as __cascade::Param<
                                __cascade::role::Committer,
                            >>::ACCESS,
                            <Position as __cascade::Decision>::ACCESS,
                        ],
                        false,
                        &__cascade::Loop(Self::run),
                    ),
                    0usize,
                ),
            ),
        );
        fn run(__cx: &__cascade::Context<'_>, __table: __cascade::Lent<'_>) {
            let _ = (
                <&Moved as __cascade::Param<__cascade::role::Committer>>::ACCESS,
                <Position as __cascade::Decision>::ACCESS,
            );
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let __0 = <&Moved as __cascade::Param<
                __cascade::role::Committer,
            >>::bind(__ports);
            let mut __outlet = <Position as __cascade::Decision>::bind(__ports);
            let (__calls, mut __next) = (__cx.causes(), __cx.start());
            while __next < __calls.end() {
                let __call = __calls.call(__next);
                '__call: {
                    let __cascade::Some(__0) = __0.fetch(__call) else {
                        __cx.skip();
                        break '__call;
                    };
                    if !<Position as __cascade::Decision>::land(
                        place(__0),
                        &mut (__outlet),
                        __call,
                    ) {
                        return;
                    }
                }
                __next += 1;
            }
        }
    }
};
