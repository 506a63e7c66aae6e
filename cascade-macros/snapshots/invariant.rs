#[invariant]
fn solvent(purse: &Purse) -> bool {
    purse.0 >= 0
}

// expands to

fn solvent(purse: &Purse) -> bool {
    purse.0 >= 0
}
#[doc(hidden)]
pub enum r#solvent {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#solvent {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::check_invariant(
                __cascade::Rule::check_invariant_param(
                    __cascade::Rule::new(
                        __cascade::site!(365983660u32, "solvent"),
                        __cascade::RuleKind::Invariant,
                        &[],
                        &[
                            <&Purse as __cascade::Param<
                                __cascade::role::Invariant,
                            >>::ACCESS,
                            <bool as __cascade::Judgement>::ACCESS,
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
                <&Purse as __cascade::Param<__cascade::role::Invariant>>::ACCESS,
                <bool as __cascade::Judgement>::ACCESS,
            );
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let __0 = <&Purse as __cascade::Param<
                __cascade::role::Invariant,
            >>::bind(__ports);
            let mut __outlet = <bool as __cascade::Judgement>::bind(__ports);
            let (__calls, mut __next) = (__cx.causes(), __cx.start());
            while __next < __calls.end() {
                let __call = __calls.call(__next);
                '__call: {
                    let __cascade::Some(__0) = __0.fetch(__call) else {
                        __cx.skip();
                        break '__call;
                    };
                    if !<bool as __cascade::Judgement>::land(
                        solvent(__0),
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
