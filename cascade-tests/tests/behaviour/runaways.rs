//! Rules that would never end fail, with an error that a person can read.

use cascade::{Guardrail, Guardrails, OnFailure, Schema, TickError, TickOptions, prelude::*};
use cascade_tests::{Calls, assert_mentions, blamed, guarded, schema, tripped};

#[fact]
struct Grow(u64);

#[fact]
struct Bystander;

fn limits() -> Guardrails {
    Guardrails { facts: 20_000, depth: 1_000, passes: 100, entities: 500, ..Guardrails::default() }
}

/// Starts a runaway beside a harmless input, and checks what all their errors have in common.
#[track_caller]
fn run_away(schema: Schema, guardrail: Guardrail, looping: &[&str]) -> TickError {
    let mut sim = guarded(schema, limits());
    let (seed, bystander) = (sim.spawn(()), sim.spawn(()));
    sim.emit(seed, Grow(1));
    sim.emit(bystander, Bystander);
    let error = sim.tick().unwrap_err();
    assert_eq!((tripped(&error).0, blamed(&error)), (guardrail, vec!["Grow(1)".to_owned()]));
    assert_eq!(Vec::from_iter(error.looping_rules().iter().map(|rule| rule.name())), looping);
    assert_mentions(&error, looping);
    assert!(error.to_string().lines().count() <= 25, "{error}");
    assert_eq!((sim.tick().unwrap().accepted, sim.state().entity_count()), (1, 2));
    error
}

#[reducer(on = Grow)]
fn count_up(grow: &Grow) -> Grow {
    Grow(grow.0 + 1)
}

#[test]
fn counting_up() {
    let error = run_away(schema!(count_up, Bystander), Guardrail::Depth, &["count_up"]);
    assert_mentions(error, &["loop:", "Grow(2)", "more", "Grow(1002)"]);
}

#[test]
fn counting_up_through_two_rules() {
    #[fact]
    struct Echo(u64);

    #[reducer(on = Grow)]
    fn call(grow: &Grow) -> Echo {
        Echo(grow.0)
    }

    #[reducer(on = Echo)]
    fn respond(echo: &Echo) -> Grow {
        Grow(echo.0 + 1)
    }

    run_away(schema!(call, respond, Bystander), Guardrail::Depth, &["call", "respond"]);
}

#[test]
fn counting_up_in_passes() {
    #[reduce_when(Grow, each_pass)]
    fn next_pass(grow: &Grow) -> Grow {
        count_up(grow)
    }

    run_away(schema!(next_pass, Bystander, again = [Grow]), Guardrail::Passes, &["next_pass"]);
}

#[test]
fn doubling() {
    #[reducer(on = Grow)]
    fn split(grow: &Grow) -> [Grow; 2] {
        [Grow(2 * grow.0), Grow(2 * grow.0 + 1)]
    }

    run_away(schema!(split, Bystander), Guardrail::Facts, &["split"]);
}

#[test]
fn spawning_an_entity_each_round() {
    #[reducer(on = Grow)]
    fn breed(spawn: Spawn<()>, out: Emit<Grow>) {
        out.emit(spawn.spawn(()), Grow(0));
    }

    run_away(schema!(breed, Bystander), Guardrail::Entities, &["breed"]);
}

#[test]
fn emitting_publishing_or_spawning_without_end_in_one_call() {
    #[event]
    struct Tock;

    #[reducer(on = Grow)]
    fn emit(me: Entity, out: Emit<Bystander>) {
        loop {
            out.emit(me, Bystander);
        }
    }

    #[reducer(on = Grow)]
    fn publish(me: Entity, out: Publish<Tock>) {
        loop {
            out.publish(me, Tock);
        }
    }

    #[reducer(on = Grow)]
    fn spawn(spawn: Spawn<()>) {
        loop {
            spawn.spawn(());
        }
    }

    assert_mentions(run_away(schema!(emit), Guardrail::Facts, &[]), &["::emit`"]);
    assert_mentions(run_away(schema!(publish, Bystander), Guardrail::Facts, &[]), &["::publish`"]);
    assert_mentions(run_away(schema!(spawn, Bystander), Guardrail::Entities, &[]), &["::spawn`"]);
}

#[test]
fn a_runaway_from_an_each_tick_call_is_skipped_for_its_tick() {
    #[reducer(each_tick)]
    fn sprout() -> Grow {
        Grow(1)
    }

    let mut sim = guarded(schema!(sprout, count_up), limits());
    sim.spawn(());
    for tick in 0..2 {
        assert_eq!(blamed(&sim.tick().unwrap_err()), ["sprout"]);
        assert_eq!(sim.tick().unwrap().tick, tick);
    }
}

#[test]
fn in_isolation_many_runaways_do_not_take_a_try_each() {
    #[reducer(each_tick)]
    fn count_tries(_: &Clock, tries: Res<Calls>) {
        tries.count();
    }

    #[output]
    struct Clock;

    let builder = Simulation::builder(schema!(count_tries, count_up, Bystander)).resource(Calls::default());
    let mut sim = builder.guardrails(limits()).global(Clock).build().unwrap();
    for _ in 0..400 {
        let seed = sim.spawn(());
        sim.emit(seed, Grow(1));
        sim.emit(seed, Bystander);
    }
    let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
    assert_eq!((report.failures.iter().flat_map(blamed).count(), report.accepted), (400, 400));
    assert!((2..260).contains(&Calls::of(&sim)), "{} tries", Calls::of(&sim));
}
