//! The guardrail `bytes` counts large values and what values own, in the same way however a tick is run.

use std::sync::Arc;

use cascade::{Builder, Guardrail, Guardrails, Schema, Threads, TickOptions, TickStatus, prelude::*};
use cascade_tests::{Note, assert_mentions, blamed, guarded, schema, tripped};

#[fact(bag)]
struct Start(u32);

#[fact(bag)]
struct Large([u64; 8]);

#[fact(set)]
struct Path(Vec<u64>);

#[fact(bag)]
struct Word(String);

#[fact(bag)]
struct Crumb([u64; 4]);

fn limit(bytes: u32) -> Guardrails {
    Guardrails { bytes, ..Guardrails::default() }
}

fn started(schema: Schema, bytes: u32, count: u32) -> Simulation {
    let mut sim = guarded(schema, limit(bytes));
    let entity = sim.spawn(());
    sim.emit(entity, Start(count));
    sim
}

#[test]
fn a_large_value_counts_with_its_size_however_it_is_made() {
    #[event]
    struct Shown([u64; 8]);

    #[output]
    struct Load([u64; 8]);

    #[reducer(on = Start)]
    fn make_facts(me: Entity, out: Emit<Large>, then: Then<Large>, later: Later<Large>) -> Large {
        out.emit(me, Large([0; _]));
        then.emit(me, Large([0; _]));
        later.after(1, me, Large([0; _]));
        Large([0; _])
    }

    #[reducer(on = Start)]
    fn make_others(me: Entity, show: Publish<Shown>, births: Spawn<Load>) {
        show.publish(me, Shown([0; _]));
        births.spawn(Load([0; _]));
    }

    let game = || schema!(make_facts, make_others);
    started(game(), 6 * 64, 0).tick().unwrap();
    let error = started(game(), 6 * 64 - 1, 0).tick().unwrap_err();
    assert_eq!((tripped(&error), blamed(&error)), ((Guardrail::Bytes, 6 * 64 - 1), vec!["Start(0)".to_owned()]));
    assert_mentions(error, &["`bytes` allows 383"]);
}

#[reducer(on = Start)]
fn scatter(me: Entity, start: &Start, out: Emit<Crumb>) {
    (0..start.0).for_each(|_| out.emit(me, Crumb([0; _])));
}

#[test]
fn small_facts_are_not_counted() {
    assert_eq!(started(schema!(scatter), 1, 1_000).tick().unwrap().accepted, 1_001);
}

#[reducer(on = Path)]
fn double(path: &Path) -> Path {
    Path(path.0.repeat(2))
}

#[test]
fn the_root_with_the_most_bytes_is_blamed_and_not_that_with_the_most_facts() {
    let mut sim = started(schema!(double, scatter), 1 << 20, 1_000);
    sim.emit(Entity::GLOBAL, Path(vec![7]));
    let error = sim.tick().unwrap_err();
    assert_eq!((tripped(&error).0, blamed(&error)), (Guardrail::Bytes, vec!["Path([7])".to_owned()]));
    assert_eq!(Vec::from_iter(error.looping_rules().iter().map(|rule| rule.name())), ["double"]);
    assert_eq!(sim.tick().unwrap().accepted, 1_001);
}

#[test]
fn what_values_own_stops_an_endless_call_and_endless_steps() {
    #[output]
    struct Log(Vec<u64>);

    #[reducer(on = Start)]
    fn babble(me: Entity, out: Emit<Word>) {
        (0..2_000).for_each(|_| out.emit(me, Word("x".repeat(1_000))));
    }

    #[reducer(on = Start)]
    fn announce(me: Entity, out: Publish<Note>) {
        (0..2_000).for_each(|_| out.publish(me, Note("x".repeat(1_000))));
    }

    #[reducer(on = Start)]
    fn go_on(me: Entity, start: &Start, then: Then<Start>) -> Path {
        (start.0 < 1_000).then(|| then.emit(me, Start(start.0 + 1)));
        Path(vec![0; start.0 as usize])
    }

    #[committer(on = Start)]
    fn log(log: &mut Option<Log>) {
        log.get_or_insert(Log(Vec::new())).0.push(0);
    }

    #[reducer(on_change = Log)]
    fn watch(log: &Log) -> Option<Start> {
        (log.0.len() < 1_000).then_some(Start(0))
    }

    // Each ends by itself, and would pass if only sizes were counted.
    for game in [schema!(babble), schema!(announce), schema!(go_on), schema!(log, watch)] {
        started(game.clone(), 1 << 24, 0).tick().unwrap();
        assert_eq!(tripped(&started(game, 1 << 20, 0).tick().unwrap_err()).0, Guardrail::Bytes);
    }
}

#[test]
fn what_an_arc_shares_is_not_counted() {
    #[fact(set)]
    struct Pass(u32, Arc<str>);

    #[reducer(on = Pass)]
    fn pass_on(pass: &Pass) -> Option<Pass> {
        Some(Pass(pass.0.checked_sub(1)?, pass.1.clone()))
    }

    let mut sim = guarded(schema!(pass_on), limit(10_000));
    sim.emit(Entity::GLOBAL, Pass(100, "x".repeat(10_000).into()));
    assert_eq!(sim.tick().unwrap().accepted, 101);
}

#[test]
fn the_count_is_the_same_whatever_the_budget_tracing_threads_and_buffers() {
    #[reducer(on = Start)]
    fn talk(me: Entity, start: &Start, out: Emit<Word>) -> Path {
        (0..start.0).for_each(|length| out.emit(me, Word("x".repeat(10 * length as usize))));
        Path(Vec::new())
    }

    #[reducer(on = Path)]
    fn lengthen(path: &Path) -> Option<Path> {
        (path.0.len() < 10).then(|| Path(vec![0; path.0.len() + 1]))
    }

    let least_limit = |configure: fn(Builder) -> Builder, options: TickOptions| {
        let passes = |bytes: u32| {
            let builder = Simulation::builder(schema!(talk, lengthen)).guardrails(limit(bytes));
            let mut sim = configure(builder).build().unwrap();
            for count in 0..40 {
                let entity = sim.spawn(());
                sim.emit(entity, Start(count));
            }
            let mut ends = std::iter::repeat_with(|| sim.tick_with(&options).map(|report| report.status));
            ends.find(|end| !matches!(end, Ok(TickStatus::Suspended))).is_some_and(|end| end.is_ok())
        };
        (0..20).rev().fold(1 << 20, |bytes, bit| if passes(bytes - (1 << bit)) { bytes - (1 << bit) } else { bytes })
    };
    let plain = least_limit(|builder| builder, TickOptions::new());
    assert!((100_000..200_000).contains(&plain), "{plain}");
    assert_eq!(least_limit(|builder| builder, TickOptions::new().work_budget(3)), plain);
    assert_eq!(least_limit(|builder| builder.tracing(true), TickOptions::new()), plain);
    assert_eq!(least_limit(|builder| builder.reserve_facts::<Word>(1_000), TickOptions::new()), plain);
    assert_eq!(least_limit(|builder| builder.threads(Threads::new(2).unwrap().eager()), TickOptions::new()), plain);
}
