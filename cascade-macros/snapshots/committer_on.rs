#[committer(on = Hit)]
fn absorb(block: &mut Block, hit: &Hit) -> Option<Wound> {
    block.stop(hit)
}

// expands to

fn absorb(block: &mut Block, hit: &Hit) -> Option<Wound> {
    block.stop(hit)
}
#[doc(hidden)]
pub enum r#absorb {}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl r#absorb {
        pub(crate) const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Rule(
            &__cascade::Rule::check_committed_fact(
                __cascade::Rule::check_edited(
                    __cascade::Rule::new(
                        __cascade::site!(365983660u32, "absorb"),
                        __cascade::RuleKind::CommitterOn,
                        &[__cascade::Access::fact::<Hit>(__cascade::Usage::Trigger)],
                        &[
                            <Block as __cascade::Edited>::ACCESS,
                            <Option<Wound> as __cascade::Sequel>::ACCESS,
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
                <Block as __cascade::Edited>::ACCESS,
                <Option<Wound> as __cascade::Sequel>::ACCESS,
            );
            let __ports = &mut __cascade::Ports::new(__cx, __table);
            let mut __0 = <Block as __cascade::Edited>::bind(__ports);
            let mut __0 = <Block as __cascade::Edited>::values(&mut (__0));
            let mut __outlet = <Option<Wound> as __cascade::Sequel>::bind(__ports);
            let (__calls, mut __next) = (__cx.triggers().of::<Hit>(), __cx.start());
            while __next < __calls.len() {
                let __trigger = __calls.row(__next);
                let __call = __cascade::Call::new(__next, __trigger.0);
                '__call: {
                    let __cascade::Some(__result) = <Block as __cascade::Edited>::edit(
                        &mut (__0),
                        __call,
                        |__0| absorb(__0, __trigger.1),
                    ) else {
                        __cx.skip();
                        break '__call;
                    };
                    if !<Option<
                        Wound,
                    > as __cascade::Sequel>::land(__result, &mut (__outlet), __call) {
                        return;
                    }
                }
                __next += 1;
            }
        }
    }
};
