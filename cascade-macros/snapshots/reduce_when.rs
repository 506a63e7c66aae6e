#[reduce_when(Hit, Guard, unless = Stunned)]
fn parry(guard: &Guard) -> Parried {
    Parried(guard.0)
}

// expands to

fn parry(guard: &Guard) -> Parried {
    Parried(guard.0)
}
#[doc(hidden)]
pub enum r#parry {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#parry {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::check_condition(
                __cascade::Rule::check_condition(
                    __cascade::Rule::new(
                        __cascade::site!(365983660u32, "parry"),
                        __cascade::RuleKind::Join {
                            each_pass: false,
                        },
                        &[
                            __cascade::Access::fact::<Hit>(__cascade::Usage::Joined),
                            __cascade::Access::fact::<Guard>(__cascade::Usage::Joined),
                            __cascade::Access::fact::<Stunned>(__cascade::Usage::Unless),
                        ],
                        &[
                            __cascade::Access::fact::<Guard>(__cascade::Usage::One),
                            <Parried as __cascade::Outcome>::ACCESS,
                        ],
                        false,
                        &__cascade::Loop(Self::run),
                    ),
                    1usize,
                ),
                2usize,
            ),
        );
        fn run(__cx: &__cascade::Context<'_>, __table: __cascade::Lent<'_>) {
            let _ = (<Parried as __cascade::Outcome>::ACCESS,);
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let __0 = __cascade::FactSource::<Guard>::bind(__ports);
            let mut __outlet = <Parried as __cascade::Outcome>::bind(__ports);
            let (__calls, mut __next) = (__cx.causes(), __cx.start());
            while __next < __calls.end() {
                let __call = __calls.call(__next);
                '__call: {
                    let __cascade::Some(__0) = __0.fetch(__call) else {
                        __cx.skip();
                        break '__call;
                    };
                    <Parried as __cascade::Outcome>::land(
                        parry(__0),
                        &mut (__outlet),
                        __call,
                    );
                }
                __next += 1;
            }
        }
    }
};
