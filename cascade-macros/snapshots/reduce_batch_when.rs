#[reduce_batch_when(Bid)]
fn auction(bids: Batch<(Entity, &Bid)>, won: Emit<Won>) {
    award(bids, won);
}

// expands to

fn auction(bids: Batch<(Entity, &Bid)>, won: Emit<Won>) {
    award(bids, won);
}
#[doc(hidden)]
pub enum r#auction {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#auction {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::new(
                __cascade::site!(365983660u32, "auction"),
                __cascade::RuleKind::Batch {
                    each_pass: false,
                },
                &[__cascade::Access::fact::<Bid>(__cascade::Usage::Joined)],
                &[
                    <Batch<
                        (Entity, &Bid),
                    > as __cascade::Param<__cascade::role::Batch>>::ACCESS,
                    <Emit<Won> as __cascade::Param<__cascade::role::Batch>>::ACCESS,
                    <() as __cascade::Outcome>::ACCESS,
                ],
                false,
                &__cascade::Loop(Self::run),
            ),
        );
        fn run(__cx: &__cascade::Context<'_>, __table: __cascade::Lent<'_>) {
            let _ = (
                <Batch<
                    (Entity, &Bid),
                > as __cascade::Param<__cascade::role::Batch>>::ACCESS,
                <Emit<Won> as __cascade::Param<__cascade::role::Batch>>::ACCESS,
            );
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let __0 = <Batch<
                (Entity, &Bid),
            > as __cascade::Param<__cascade::role::Batch>>::bind(__ports);
            let __1 = <Emit<
                Won,
            > as __cascade::Param<__cascade::role::Batch>>::bind(__ports);
            let (__calls, mut __next) = (__cx.causes(), __cx.start());
            while __next < __calls.end() {
                let __call = __calls.call(__next);
                '__call: {
                    let __cascade::Some(__0) = __0.fetch(__call) else {
                        __cx.skip();
                        break '__call;
                    };
                    let __cascade::Some(__1) = __1.fetch(__call) else {
                        __cx.skip();
                        break '__call;
                    };
                    auction(__cascade::identity(__0), __1);
                }
                __next += 1;
            }
        }
    }
};
