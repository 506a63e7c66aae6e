#[reducer(on_change = Health, priority = 1)]
fn flinch(rest: Then<Rest>) {
    rest.emit(Entity::GLOBAL, Rest);
}

// expands to

fn flinch(rest: Then<Rest>) {
    rest.emit(Entity::GLOBAL, Rest);
}
#[doc(hidden)]
pub enum r#flinch {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#flinch {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::with_priority(
                __cascade::Rule::new(
                    __cascade::site!(365983660u32, "flinch"),
                    __cascade::RuleKind::Reducer,
                    &[__cascade::Access::change::<Health>()],
                    &[
                        <Then<
                            Rest,
                        > as __cascade::Param<__cascade::role::OnChange>>::ACCESS,
                        <() as __cascade::Outcome>::ACCESS,
                    ],
                    false,
                    &__cascade::Loop(Self::run),
                ),
                1,
            ),
        );
        fn run(__cx: &__cascade::Context<'_>, __table: __cascade::Lent<'_>) {
            let _ = (
                <Then<Rest> as __cascade::Param<__cascade::role::OnChange>>::ACCESS,
            );
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let __0 = <Then<
                Rest,
            > as __cascade::Param<__cascade::role::OnChange>>::bind(__ports);
            let (__calls, mut __next) = (
                __cx.triggers().of::<__cascade::Changed<Health>>(),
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
                    flinch(__0);
                }
                __next += 1;
            }
        }
    }
};
