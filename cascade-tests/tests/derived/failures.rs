//! A fault in or after a derived rule is blamed on the roots behind what it read.

use cascade::{Blamed, Cause, OnFailure, TickOptions, prelude::*};
use cascade_tests::{blamed, schema};

use crate::game::*;

#[invariant]
fn mortal(max: &MaxHealth) -> bool {
    max.0 < 1_000
}

#[test]
fn an_invariant_on_a_derived_output_blames_the_one_bad_input_among_its_sources() {
    let mut sim = Simulation::builder(schema!(stats, mortal)).resource(Difficulty(10)).build().unwrap();
    let hero = sim.spawn(Base(0));
    let rings = [(); 100].map(|()| sim.spawn(()));
    sim.tick().unwrap();
    sim.emit_all((0..100).map(|it| (rings[it], Wear(Some((hero, if it == 40 { 5_000 } else { 1 }))))));
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Wear(Some((#1, 5000)))"]);
    sim.tick().unwrap();
    assert_eq!(sim.get(hero), Some(&MaxHealth(99)));
}

#[test]
fn a_spawn_that_makes_another_entitys_call_panic_is_undone() {
    let mut sim = stats_game().build().unwrap();
    let hero = sim.spawn(Base(1));
    sim.tick().unwrap();
    let ring = sim.spawn(Bonus { owner: hero, amount: i32::MAX });
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.blamed(), &[Blamed::Spawn { entity, .. }] if entity == ring), "{error}");
    assert_eq!((error.entity(), error.rule().map(|rule| rule.name())), (Some(hero), Some("max_health")));
    sim.tick().unwrap();
}

#[test]
fn a_resource_that_makes_a_call_panic_blames_nothing_and_loses_nothing() {
    let mut sim = stats_game().build().unwrap();
    let hero = sim.spawn(Base(10));
    sim.tick().unwrap();
    sim.set_resource(Difficulty(0));
    sim.emit(hero, Train(30));
    let error = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap_err();
    assert!(matches!(error.cause(), Cause::Panic(_)) && error.blamed().is_empty(), "{error}");
    sim.set_resource(Difficulty(3));
    sim.tick().unwrap();
    assert_eq!(sim.get(hero), Some(&Tier(10)));
}

#[test]
fn a_unique_index_on_a_derived_output_holds() {
    #[output]
    struct Rank(#[index(unique)] i32);

    #[derived]
    fn rank(base: &Base) -> Rank {
        Rank(base.0)
    }

    let mut sim = Simulation::new(schema!(rank, train));
    let [a, b] = [1, 2].map(|base| sim.spawn(Base(base)));
    sim.emit_all([(a, Train(2)), (b, Train(1))]);
    sim.tick().unwrap();
    sim.emit(a, Train(1));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Clash { .. }) && blamed(&error) == ["Train(1)"], "{error}");
}
