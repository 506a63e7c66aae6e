//! A confined feature touches only its own types and what it is allowed.

use cascade::{Confine, Feature, LinkError, Linker, Schema, feature_of, prelude::*};
use cascade_tests::{Note, assert_mentions, link, simulation};

#[fact]
struct Greet;

#[fact(set)]
struct Pay;

#[output]
struct Gold;

#[output]
struct Worth;

fn confined(feature: &'static Feature<'static>, confine: Confine) -> Result<Schema, LinkError> {
    Linker::new().confined(feature, confine).link()
}

/// Declares a feature of one rule, and asserts that it links once `$allow` is added to `$base`, and not before.
macro_rules! assert_needs {
    ($base:expr, $allow:ident::<$type:ty>, $option:literal, $($rule:tt)*) => {{
        #[cascade::feature]
        mod guest {
            use super::*;

            $($rule)*
        }

        let error = confined(feature_of!(guest), $base).unwrap_err();
        assert_mentions(error, &["guest::rule`", concat!("`", stringify!($type), "`"), $option]);
        confined(feature_of!(guest), $base.$allow::<$type>()).unwrap();
    }};
}

#[test]
fn may_emit_covers_every_way_to_have_an_effect() {
    let none = Confine::new;
    assert_needs!(
        none(),
        may_emit::<Pay>,
        "may_emit",
        #[reducer(on = Greet)]
        fn rule() -> Option<Pay> {
            None
        }
    );
    assert_needs!(
        none(),
        may_emit::<Pay>,
        "may_emit",
        #[reducer(on = Greet)]
        fn rule(_: Emit<Pay>) {}
    );
    assert_needs!(
        none(),
        may_emit::<Destroy>,
        "may_emit",
        #[reducer(on = Greet)]
        fn rule() -> Destroy {
            Destroy
        }
    );
    assert_needs!(
        none(),
        may_emit::<Gold>,
        "may_emit",
        #[reducer(on = Greet)]
        fn rule(_: Spawn<(Gold,)>) {}
    );
    assert_needs!(
        none(),
        may_publish::<Note>,
        "may_emit",
        #[reducer(on = Greet)]
        fn rule(_: Publish<Note>) {}
    );
    assert_needs!(
        none(),
        may_emit::<Pay>,
        "may_emit",
        #[veto(Pay)]
        fn rule() -> bool {
            true
        }
    );
    assert_needs!(
        none(),
        may_emit::<Gold>,
        "may_emit",
        #[committer]
        fn rule(_: &Pay) -> Gold {
            Gold
        }
    );
}

#[test]
fn may_read_covers_every_way_to_learn_something() {
    let base = || Confine::new().may_read::<Greet>();
    assert_needs!(
        base(),
        may_read::<Pay>,
        "may_read",
        #[reducer(on = Pay)]
        fn rule() {}
    );
    assert_needs!(
        base(),
        may_read::<Pay>,
        "may_read",
        #[reducer(on = Greet, unless = Pay)]
        fn rule() {}
    );
    assert_needs!(
        base(),
        may_read::<Pay>,
        "may_read",
        #[reducer(on = Greet)]
        fn rule(_: Facts<Pay>) {}
    );
    assert_needs!(
        base(),
        may_read::<Pay>,
        "may_read",
        #[reduce_when(any(Greet, Pay))]
        fn rule() {}
    );
    assert_needs!(
        base(),
        may_read::<Gold>,
        "may_read",
        #[reducer(each_tick)]
        fn rule(_: &Gold) {}
    );
    assert_needs!(
        base(),
        may_read::<Gold>,
        "may_read",
        #[reducer(on = Greet)]
        fn rule(_: StateOf<Gold>) {}
    );
    assert_needs!(
        base(),
        may_read::<Gold>,
        "may_read",
        #[reducer(on = Mutation<Gold>)]
        fn rule() {}
    );
    assert_needs!(
        base(),
        may_read::<Gold>,
        "may_read",
        #[reduce_batch_when(Greet)]
        fn rule(_: Batch<(&Gold,)>) {}
    );
}

#[cascade::feature]
mod spy {
    use super::*;

    #[reducer(on = Greet)]
    fn snoop(_: State) {}
}

#[test]
fn may_read_rules_out_the_whole_state() {
    assert!(confined(feature_of!(spy), Confine::new()).is_ok());
    let error = confined(feature_of!(spy), Confine::new().may_read::<Greet>()).unwrap_err();
    assert_mentions(error, &["::snoop`", "`State`", "`StateOf<S>`"]);
}

#[cascade::feature]
mod treasury {
    use super::*;

    #[fact]
    pub struct Mint;

    #[reducer(on = Greet)]
    fn tip() -> Pay {
        Pay
    }
}

#[test]
fn the_limits_bind_what_a_feature_includes_even_if_that_is_also_linked_freely() {
    #[cascade::feature(include = [treasury])]
    mod front {
        use super::treasury;
    }

    let linker = Linker::new().feature(feature_of!(treasury)).confined(feature_of!(front), Confine::new());
    assert_mentions(linker.link().unwrap_err(), &["::tip`", "`Pay`"]);
}

#[test]
fn listing_a_foreign_type_does_not_make_it_ones_own() {
    #[cascade::feature(include = [treasury::Mint], may_emit = [])]
    mod forger {
        use super::*;

        #[reducer(on = Greet)]
        fn forge() -> treasury::Mint {
            treasury::Mint
        }
    }

    assert_mentions(link(&[feature_of!(forger)]).unwrap_err(), &["::forge`", "`Mint`", "::forger`"]);
}

#[test]
fn a_features_own_types_need_no_permission() {
    #[cascade::feature(may_emit = [], may_read = [Greet])]
    mod manners {
        use super::*;

        #[fact]
        struct Bow;

        #[output]
        pub struct Polite;

        #[reducer(on = Greet)]
        fn bow() -> Bow {
            Bow
        }

        #[committer]
        fn remember(_: &Bow) -> Polite {
            Polite
        }
    }

    let at_start_up = confined(feature_of!(manners), Confine::new().may_read::<Greet>()).unwrap();
    for mut sim in [simulation!(manners), Simulation::new(at_start_up)] {
        sim.emit(Entity::GLOBAL, Greet);
        sim.tick().unwrap();
        assert!(sim.state().has::<manners::Polite>(Entity::GLOBAL));
    }
}

#[test]
fn may_emit_covers_stacks_and_modifiers() {
    assert_needs!(
        Confine::new(),
        may_emit::<Pay>,
        "may_emit",
        #[reducer(on = Greet)]
        fn rule(_: Then<Pay>) {}
    );
    assert_needs!(
        Confine::new(),
        may_emit::<Pay>,
        "may_emit",
        #[reducer(on = Greet)]
        fn rule(_: Wait<Pay>) {}
    );
    assert_needs!(
        Confine::new(),
        may_emit::<Pay>,
        "may_emit",
        #[modifier(Pay)]
        fn rule(pay: Pay) -> Pay {
            pay
        }
    );
}

#[test]
fn may_read_covers_changes_answers_and_modifiers() {
    let base = || Confine::new().may_read::<Greet>().may_emit::<Pay>();
    assert_needs!(
        base(),
        may_read::<Pay>,
        "may_read",
        #[reducer(on = Greet)]
        fn rule(_: Wait<Pay>) {}
    );
    assert_needs!(
        base(),
        may_read::<Pay>,
        "may_read",
        #[modifier(Pay)]
        fn rule(pay: Pay) -> Pay {
            pay
        }
    );
    assert_needs!(
        base(),
        may_read::<Gold>,
        "is triggered by a change of `Gold`",
        #[reducer(on_change = Gold)]
        fn rule() {}
    );
}

#[test]
fn a_feature_cannot_stop_the_stacks_of_others_with_a_fact_of_its_own() {
    #[cascade::feature]
    mod guest {
        use super::*;

        #[fact]
        pub struct Never;

        #[reducer(on = Greet, priority = 1)]
        fn stall(me: Entity, never: Wait<Never>) {
            never.on(me);
        }
    }

    let error = confined(feature_of!(guest), Confine::new()).unwrap_err();
    assert_mentions(error, &["stops a stack to wait for `Never`", "add `Never` to its `may_emit`"]);
    confined(feature_of!(guest), Confine::new().may_emit::<guest::Never>()).unwrap();
}

#[test]
fn may_emit_covers_what_changes_modifiers_and_committers_lead_to() {
    assert_needs!(
        Confine::new(),
        may_emit::<Pay>,
        "may_emit",
        #[reducer(on_change = Gold)]
        fn rule() -> Pay {
            Pay
        }
    );
    assert_needs!(
        Confine::new().may_emit::<Greet>(),
        may_emit::<Pay>,
        "may_emit",
        #[modifier(Greet)]
        fn rule(greet: Greet, _: Emit<Pay>) -> Greet {
            greet
        }
    );
    assert_needs!(
        Confine::new().may_emit::<Gold>(),
        may_emit::<Destroy>,
        "may_emit",
        #[committer(on = Pay)]
        fn rule(_: &mut Gold, _: Then<Destroy>) {}
    );
}

#[test]
fn a_committer_with_on_both_reads_and_writes_its_output() {
    assert_needs!(
        Confine::new(),
        may_emit::<Gold>,
        "may_emit",
        #[committer(on = Pay)]
        fn rule(_: &mut Option<Gold>) {}
    );
    assert_needs!(
        Confine::new().may_emit::<Gold>().may_read::<Pay>(),
        may_read::<Gold>,
        "may_read",
        #[committer(on = Pay)]
        fn rule(_: &mut Option<Gold>) {}
    );
}

#[test]
fn a_derived_rule_writes_its_output_and_reads_those_that_it_takes() {
    assert_needs!(
        Confine::new(),
        may_emit::<Gold>,
        "may_emit",
        #[derived]
        fn rule() -> Option<Gold> {
            None
        }
    );
    assert_needs!(
        Confine::new().may_emit::<Worth>().may_read::<Pay>(),
        may_read::<Gold>,
        "may_read",
        #[derived]
        fn rule(_: &Gold) -> Worth {
            Worth
        }
    );
    assert_needs!(
        Confine::new().may_emit::<Worth>().may_read::<Pay>(),
        may_read::<Gold>,
        "may_read",
        #[derived]
        fn rule(_: StateOf<Gold>) -> Worth {
            Worth
        }
    );
}
