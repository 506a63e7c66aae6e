//! Each guardrail lets its limit through, and stops one more.

use cascade::{Guardrail, Guardrails, Refusal, TickError, TickReport, prelude::*};
use cascade_tests::{Note, assert_mentions, blamed, guarded, schema, tripped};

/// Counts down to 0, one fact deeper each time.
#[fact]
struct Count(u32);

/// Gives its entity this many `Spark`.
#[fact]
struct Burst(u32);

#[fact(set)]
struct Spark(u32);

#[fact]
struct Summon;

#[reducer(on = Count)]
fn count_down(count: &Count) -> Option<Count> {
    count.0.checked_sub(1).map(Count)
}

#[reducer(on = Burst)]
fn burst(me: Entity, burst: &Burst, out: Emit<Spark>) {
    (0..burst.0).for_each(|number| out.emit(me, Spark(number)));
}

#[reduce_when(Spark)]
fn gather(me: Entity, sparks: Facts<Spark>, out: Publish<Note>) {
    out.publish(me, Note(sparks.len().to_string()));
}

#[reducer(on = Summon)]
fn summon(spawn: Spawn<()>) {
    spawn.spawn(());
}

const LIMIT: u32 = 20;

/// Runs a tick that `load` fills to the limit, and one that it fills to one more.
#[track_caller]
fn assert_exact(guardrail: Guardrail, set: fn(&mut Guardrails), load: impl Fn(Guardrails, u32) -> Simulation) {
    let mut limits = Guardrails::default();
    set(&mut limits);
    load(limits, LIMIT).tick().unwrap();

    let mut sim = load(limits, LIMIT + 1);
    let error = sim.tick().unwrap_err();
    assert_eq!(tripped(&error), (guardrail, LIMIT));
    assert_mentions(&error, &[&format!("`{guardrail}` allows {LIMIT}")]);
    assert_eq!(sim.tick().unwrap().tick, 0, "the retry commits");
}

fn with_input(mut sim: Simulation, input: impl cascade::Fact) -> Simulation {
    sim.emit(Entity::GLOBAL, input);
    sim
}

fn with_crowd<F: cascade::Fact>(mut sim: Simulation, size: u32, input: fn() -> F) -> Simulation {
    for _ in 0..size {
        let member = sim.spawn(());
        sim.emit(member, input());
    }
    sim
}

#[test]
fn facts_in_a_tick() {
    let load = |limits, facts| with_input(guarded(schema!(burst), limits), Burst(facts - 1));
    assert_exact(Guardrail::Facts, |limits| limits.facts = LIMIT, load);
}

#[test]
fn inputs_alone_can_be_too_many_facts() {
    let load = |limits, facts| with_crowd(guarded(schema!(Spark), limits), facts, || Spark(0));
    assert_exact(Guardrail::Facts, |limits| limits.facts = LIMIT, load);
}

#[test]
fn an_event_counts_as_a_fact() {
    let load = |limits, facts| with_input(guarded(schema!(burst, gather), limits), Burst(facts - 2));
    assert_exact(Guardrail::Facts, |limits| limits.facts = LIMIT, load);
}

#[test]
fn facts_on_an_entity() {
    let load = |limits, facts| {
        with_crowd(with_input(guarded(schema!(burst), limits), Burst(facts - 1)), 3, || Burst(LIMIT - 1))
    };
    assert_exact(Guardrail::FactsPerEntity, |limits| limits.facts_per_entity = LIMIT, load);
}

#[test]
fn facts_of_a_type_on_an_entity() {
    let load =
        |limits, facts| with_crowd(with_input(guarded(schema!(burst), limits), Burst(facts)), 3, || Burst(LIMIT));
    assert_exact(Guardrail::FactsPerTypeAndEntity, |limits| limits.facts_per_type_and_entity = LIMIT, load);
}

#[test]
fn reducer_calls() {
    let load = |limits, calls| with_crowd(guarded(schema!(burst, gather), limits), calls, || Burst(1));
    assert_exact(Guardrail::ReducerCalls, |limits| limits.reducer_calls = LIMIT, load);
}

#[test]
fn join_calls() {
    let load = |limits, calls| with_crowd(guarded(schema!(burst, gather), limits), calls, || Burst(1));
    assert_exact(Guardrail::JoinCalls, |limits| limits.join_calls = LIMIT, load);
}

#[test]
fn depth() {
    let load = |limits, depth| with_input(guarded(schema!(count_down), limits), Count(depth));
    assert_exact(Guardrail::Depth, |limits| limits.depth = LIMIT, load);
}

#[test]
fn passes() {
    #[reduce_when(Count, each_pass)]
    fn step(count: &Count) -> Option<Count> {
        count_down(count)
    }

    let load = |limits, passes| with_input(guarded(schema!(step, again = [Count]), limits), Count(passes - 1));
    assert_exact(Guardrail::Passes, |limits| limits.passes = LIMIT, load);
}

#[test]
fn entities_that_rules_spawn() {
    let load = |limits, entities| {
        with_input(with_crowd(guarded(schema!(summon, Spark), limits), entities - 1, || Spark(0)), Summon)
    };
    assert_exact(Guardrail::Entities, |limits| limits.entities = LIMIT, load);
}

#[test]
fn entities_that_the_host_spawns() {
    let mut sim = guarded(schema!(), Guardrails { entities: 2, ..Guardrails::default() });
    let [first, _] = [(); 2].map(|()| sim.spawn(()));
    assert_eq!(sim.try_spawn(()), Err(Refusal::Guardrail { guardrail: Guardrail::Entities, limit: 2 }));
    sim.destroy(first);
    sim.tick().unwrap();
    assert!(sim.try_spawn(()).is_ok());
}

#[test]
fn queued_inputs() {
    let mut sim = guarded(schema!(Spark), Guardrails { queued_inputs: 3, ..Guardrails::default() });
    let full = Err(Refusal::Guardrail { guardrail: Guardrail::QueuedInputs, limit: 3 });
    for _ in 0..2 {
        let answers = [0, 1, 2, 3].map(|number| sim.try_emit(Entity::GLOBAL, Spark(number)));
        assert_eq!(answers, [Ok(()), Ok(()), Ok(()), full.clone()]);
        assert_eq!(sim.tick().unwrap().accepted, 3);
    }
}

#[test]
fn duplicates_do_not_crowd_an_entity() {
    let limits = Guardrails { facts_per_entity: 2, facts_per_type_and_entity: 2, ..Guardrails::default() };
    let mut sim = guarded(schema!(gather), limits);
    sim.emit_all((0..50).map(|number| (Entity::GLOBAL, Spark(number % 2))));
    assert_eq!(sim.tick().unwrap().duplicates, 48);
}

#[test]
fn a_limit_of_the_whole_tick_blames_the_root_with_the_most_facts() {
    let mut sim = guarded(schema!(burst), Guardrails { facts: 100, ..Guardrails::default() });
    for size in [30, 60, 20] {
        let entity = sim.spawn(());
        sim.emit(entity, Burst(size));
    }
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Burst(60)"]);
    assert_eq!(sim.tick().unwrap().accepted, 52);
}

fn run(limits: Guardrails, input: impl cascade::Fact) -> Result<TickReport, TickError> {
    with_input(guarded(schema!(count_down, burst, gather), limits), input).tick()
}

#[test]
fn strict_limits_stop_what_the_defaults_allow() {
    let strict = Guardrails::strict();
    assert!(run(strict, Count(32)).is_ok() && run(strict, Burst(64)).is_ok());
    assert_eq!(tripped(&run(strict, Count(33)).unwrap_err()), (Guardrail::Depth, 32));
    assert_eq!(tripped(&run(strict, Burst(65)).unwrap_err()), (Guardrail::FactsPerTypeAndEntity, 64));
    assert_eq!(tripped(&run(strict, Burst(50_000)).unwrap_err()), (Guardrail::Facts, 50_000));
}

#[test]
fn the_defaults_allow_a_chain_a_hundred_thousand_deep() {
    assert_eq!(run(Guardrails::default(), Count(100_000)).unwrap().accepted, 100_001);
}

#[test]
fn the_defaults_allow_a_hundred_thousand_facts_on_one_entity() {
    assert_eq!(run(Guardrails::default(), Burst(100_000)).unwrap().accepted, 100_001);
}
