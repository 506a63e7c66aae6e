//! A fact with one emitter and one reader is never closed or kept, which must not show. A traced tick keeps every fact.

use cascade::{Guardrail, Guardrails, OnFailure, Schema, TickOptions, TickReport, TickStatus, prelude::*};
use cascade_tests::{changes, guarded, schema, subjects, tripped};

/// One call, less than a chunk, and several chunks.
const SIZES: [u32; 3] = [1, 100, 3_000];

/// Shows the order of its edits.
#[output]
#[derive(Clone, Debug, PartialEq)]
struct Log(u64);

impl Log {
    fn with(&self, entry: u64) -> Self {
        Self(self.0.wrapping_mul(31).wrapping_add(entry))
    }
}

#[fact]
struct Order(u64);
#[fact]
struct Checked(u64);
#[fact]
struct Entry(u64);

#[reducer(on = Order)]
fn check(order: &Order, log: &Log) -> Option<Checked> {
    (order.0 % 7 != 6).then_some(Checked(order.0 + log.0))
}

#[reducer(on = Checked)]
fn word(checked: &Checked) -> Entry {
    Entry(checked.0 + 1)
}

#[committer]
fn enter(log: &Log, entry: &Entry) -> Log {
    log.with(entry.0)
}

/// Gives `hits` hits to the target.
#[fact]
struct Volley {
    target: Entity,
    hits: u64,
}

#[fact(bag)]
struct Hit(u64);

#[reducer(on = Volley)]
fn fire(me: Entity, volley: &Volley, out: Emit<Hit>) {
    assert!(volley.hits > 0, "an empty volley");
    (0..volley.hits).for_each(|hit| out.emit(volley.target, Hit(hit + u64::from(me.slot()))));
}

#[committer(on = Hit)]
fn suffer(log: &mut Log, hit: &Hit) {
    *log = log.with(hit.0);
}

fn populate(sim: &mut Simulation, size: u32) -> Vec<Entity> {
    let entities = Vec::from_iter((0..size).map(|number| sim.spawn(Log(number.into()))));
    sim.tick().unwrap();
    entities
}

fn counts(report: &TickReport) -> [u64; 6] {
    [report.accepted, report.rejected, report.calls, report.skipped, report.mutations, report.failures.len() as u64]
}

/// Plays the inputs that `load` gives with and without tracing, at each size, and compares the results.
#[track_caller]
fn assert_as_traced(schema: Schema, load: impl Fn(&mut Simulation, &[Entity])) {
    for size in SIZES {
        let [plain, traced] = [false, true].map(|is_traced| {
            let mut sim = Simulation::builder(&schema).tracing(is_traced).build().unwrap();
            let entities = populate(&mut sim, size);
            load(&mut sim, &entities);
            let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
            (counts(&report), changes::<Log>(&sim))
        });
        assert!(size == 1 || !traced.1.is_empty());
        assert_eq!(plain, traced, "{size} entities");
    }
}

fn give_orders(sim: &mut Simulation, entities: &[Entity]) {
    sim.emit_all(entities.iter().map(|&entity| (entity, Order(entity.slot().into()))));
}

/// Each entity shoots at one of a third of them.
fn give_volleys(sim: &mut Simulation, entities: &[Entity]) {
    let targets = entities[..entities.len().div_ceil(3)].iter().cycle();
    sim.emit_all(entities.iter().zip(targets).map(|(&entity, &target)| (entity, Volley { target, hits: 3 })));
}

#[test]
fn a_chain_of_returned_facts_gives_each_entity_its_value() {
    for size in SIZES {
        let mut sim = Simulation::new(schema!(check, word, enter));
        let entities = populate(&mut sim, size);
        give_orders(&mut sim, &entities);
        let report = sim.tick().unwrap();

        let next = |old: u64| if (old + 1) % 7 == 6 { Log(old) } else { Log(old).with(2 * old + 2) };
        assert!((0..).zip(&entities).all(|(old, &entity)| sim.get(entity) == Some(&next(old))));
        let (orders, passed) = (u64::from(size), report.mutations);
        assert_eq!((report.accepted, report.calls), (orders + 2 * passed, orders + 2 * passed));
    }
}

#[test]
fn the_host_may_emit_a_fact_from_the_middle_of_a_chain() {
    assert_as_traced(schema!(check, word, enter), |sim, entities| {
        give_orders(sim, &entities[1..]);
        sim.emit(entities[0], Checked(5));
    });
    assert_as_traced(schema!(fire, suffer), |sim, entities| {
        sim.emit(entities[0], Hit(5));
        give_volleys(sim, entities);
    });
}

#[test]
fn two_facts_on_one_entity_still_conflict() {
    assert_as_traced(schema!(check, word, enter), |sim, entities| {
        give_orders(sim, entities);
        sim.emit(entities[0], Order(100));
    });
}

#[test]
fn an_entity_that_a_rule_destroys_is_not_written() {
    #[fact]
    struct Doom;

    #[reducer(on = Doom)]
    fn doom() -> Destroy {
        Destroy
    }

    assert_as_traced(schema!(doom, check, word, enter), |sim, entities| {
        give_orders(sim, entities);
        sim.emit(entities[0], Doom);
    });
    assert_as_traced(schema!(doom, fire, suffer), |sim, entities| {
        give_volleys(sim, entities);
        sim.emit(entities[0], Doom);
    });
}

#[test]
fn facts_for_the_dead_are_rejected_even_if_their_slots_are_in_use() {
    assert_as_traced(schema!(fire, suffer), |sim, entities| {
        sim.destroy(entities[0]);
        sim.tick().unwrap();
        assert_eq!(sim.spawn(Log(0)).slot(), entities[0].slot());
        sim.tick().unwrap();
        give_volleys(sim, entities);
    });
}

#[test]
fn a_committer_gets_its_facts_oldest_root_first_although_they_were_emitted_in_another_order() {
    #[fact]
    struct Aim(Entity);

    #[reducer(on = Aim)]
    fn aim(aim: &Aim) -> Volley {
        Volley { target: aim.0, hits: 2 }
    }

    assert_as_traced(schema!(aim, fire, suffer), |sim, entities| {
        sim.emit(entities[entities.len() - 1], Aim(entities[0]));
        give_volleys(sim, entities);
    });
}

#[test]
fn an_emitter_never_sees_what_its_reader_has_written() {
    #[fact]
    struct Follow(Entity);

    #[reducer(on = Follow)]
    fn copy_by_state_of(follow: &Follow, logs: StateOf<Log>) -> Option<Entry> {
        logs.get(follow.0).map(|log| Entry(log.0))
    }

    #[reducer(on = Follow)]
    fn copy_by_state(follow: &Follow, state: State) -> Option<Entry> {
        state.get::<Log>(follow.0).map(|log| Entry(log.0))
    }

    #[reducer(on = Follow)]
    fn pass_own(follow: &Follow, log: &Log, out: Emit<Hit>) {
        out.emit(follow.0, Hit(log.0));
    }

    for schema in [schema!(copy_by_state_of, enter), schema!(copy_by_state, enter), schema!(pass_own, suffer)] {
        assert_as_traced(schema, |sim, entities| {
            sim.emit_all(entities.iter().zip(entities.iter().rev()).map(|(&me, &other)| (me, Follow(other))));
        });
    }
}

#[test]
fn an_emitter_never_sees_its_readers_writes_as_previous_values() {
    #[output]
    struct Rival(Entity);

    #[reducer(on_change = Rival)]
    fn copy(rival: &Rival, logs: Previous<Log>) -> Option<Entry> {
        logs.of(rival.0).map(|log| Entry(log.0))
    }

    assert_as_traced(schema!(copy, enter), |sim, entities| {
        entities.iter().zip(entities.iter().rev()).for_each(|(&me, &other)| sim.overwrite(me, Rival(other)));
    });
}

#[test]
fn an_emitter_that_spawns_empty_entities_reaches_them_and_keeps_their_handles() {
    #[reducer(on = Order)]
    fn lay(spawn: Spawn<()>, out: Emit<Hit>) {
        out.emit(spawn.spawn(()), Hit(1));
    }

    #[committer(on = Hit)]
    fn hatch(log: &mut Option<Log>, hit: &Hit) {
        *log = Some(Log(hit.0));
    }

    #[reducer(on = Order)]
    fn spawn_first(spawn: Spawn<()>) -> Checked {
        spawn.spawn(());
        Checked(0)
    }

    #[reducer(on = Checked)]
    fn spawn_second(spawn: Spawn<Log>) {
        spawn.spawn(Log(0));
    }

    assert_as_traced(schema!(lay, hatch), give_orders);
    assert_as_traced(schema!(spawn_first, spawn_second), give_orders);
}

#[test]
fn a_failure_in_a_late_chunk_takes_back_the_writes_of_the_earlier_ones() {
    let mut sim = Simulation::new(schema!(fire, suffer));
    let entities = populate(&mut sim, 3_000);
    give_volleys(&mut sim, &entities);
    sim.emit(entities[0], Volley { target: entities[1], hits: 0 });
    assert_eq!(sim.tick().unwrap_err().blamed().len(), 1);
    assert!((0..).zip(&entities).all(|(old, &entity)| sim.get(entity) == Some(&Log(old))));
    assert_eq!(sim.tick().unwrap().mutations, 1_000);
}

#[test]
fn a_tick_that_is_suspended_at_any_point_can_be_finished_without_a_budget() {
    let games = [(schema!(fire, suffer), give_volleys as fn(&mut _, &_)), (schema!(check, word, enter), give_orders)];
    for (schema, load) in games {
        let play = |work: u64| {
            let mut sim = Simulation::new(&schema);
            let entities = populate(&mut sim, 1_500);
            load(&mut sim, &entities);
            if sim.tick_with(&TickOptions::new().work_budget(work)).unwrap().status == TickStatus::Suspended {
                sim.tick().unwrap();
            }
            changes::<Log>(&sim)
        };
        let whole = play(u64::MAX);
        (1..40).for_each(|part| assert_eq!(play(part * 250), whole, "{part}"));
    }
}

#[test]
fn piped_facts_count_toward_the_guardrails() {
    let play_order = |limits: Guardrails| {
        let mut sim = guarded(schema!(check, word, enter), limits);
        let entities = populate(&mut sim, 1);
        give_orders(&mut sim, &entities);
        sim.tick().err().map(|error| tripped(&error).0)
    };
    let limits = Guardrails::default();
    assert_eq!(play_order(Guardrails { facts_per_entity: 3, depth: 2, ..limits }), None);
    assert_eq!(play_order(Guardrails { facts_per_entity: 2, ..limits }), Some(Guardrail::FactsPerEntity));
    assert_eq!(play_order(Guardrails { depth: 1, ..limits }), Some(Guardrail::Depth));

    for (hits, expected) in [(500, None), (501, Some(Guardrail::FactsPerTypeAndEntity))] {
        let mut sim = guarded(schema!(fire, suffer), Guardrails { facts_per_type_and_entity: 100_000, ..limits });
        let entities = populate(&mut sim, 200);
        sim.emit_all(entities.iter().map(|&entity| (entity, Volley { target: entities[0], hits })));
        assert_eq!(sim.tick().err().map(|error| tripped(&error).0), expected);
    }
}

#[test]
fn then_facts_keep_the_order_of_their_causes() {
    #[fact]
    struct Rally(Vec<Entity>);
    #[fact]
    struct Called;
    #[fact]
    struct Answered;
    #[fact(bag)]
    struct Step(bool);
    #[event]
    struct Went(bool);

    #[reducer(on = Rally)]
    fn rally(rally: &Rally, out: Emit<Called>) {
        rally.0.iter().for_each(|&entity| out.emit(entity, Called));
    }

    #[reducer(on = Called)]
    fn ask() -> Checked {
        Checked(0)
    }

    #[reducer(on = Checked)]
    fn answer(me: Entity, then: Then<Step>) -> Answered {
        then.emit(me, Step(false));
        Answered
    }

    #[reducer(on = Answered)]
    fn follow_up(me: Entity, then: Then<Step>) {
        then.emit(me, Step(true));
    }

    #[reducer(on = Step)]
    fn go(me: Entity, step: &Step, out: Publish<Went>) {
        out.publish(me, Went(step.0));
    }

    let mut sim = Simulation::new(schema!(rally, ask, answer, follow_up, go));
    let entities = Vec::from_iter((0..1_500).map(|_| sim.spawn(())));
    sim.emit(Entity::GLOBAL, Rally(entities.clone()));
    sim.tick().unwrap();
    assert_eq!(subjects::<Went>(&sim), entities.repeat(2));
    assert!(sim.events::<Went>().is_sorted_by_key(|(_, went)| went.0));
}
