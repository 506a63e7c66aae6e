//! Once its buffers have grown, the engine allocates nothing.

use std::{hint::black_box, time::Duration};

use cascade::{Admission, OnIncomplete, Relevance, Schema, TickOptions, TickStatus, prelude::*};
use cascade_tests::schema;

use crate::counter::{allocations, growth};

#[fact(set)]
struct Push(#[priority] u8);

#[fact(bag)]
struct Nudge(u8);

#[fact(set)]
struct Echo(u8);

#[event]
struct Bump;

#[output]
struct Pawn;

#[output]
struct Distance(u64);

#[committer]
fn travel(distance: Option<&Distance>, nudges: Facts<Nudge>) -> Distance {
    Distance(distance.map_or(0, |distance| distance.0) + nudges.iter().map(|nudge| 1 + u64::from(nudge.0)).sum::<u64>())
}

#[reducer(on = Push)]
fn nudge(me: Entity, push: &Push, out: Publish<Bump>) -> Nudge {
    out.publish(me, Bump);
    Nudge(push.0)
}

const PAWNS: usize = 300;

fn crowd(schema: Schema) -> (Simulation, Vec<Entity>) {
    let mut sim = Simulation::new(schema);
    let pawns = (0..PAWNS).map(|_| sim.spawn(Pawn)).collect();
    (sim, pawns)
}

/// Gives each pawn two different inputs and a duplicate.
fn push(sim: &mut Simulation, pawns: &[Entity]) {
    for power in [1, 2, 1] {
        sim.emit_all(pawns.iter().map(|&pawn| (pawn, Push(power))));
    }
}

/// Asserts that `frame` stops allocating. It returns how many mutations or the like it saw, which must be some.
#[track_caller]
pub fn assert_settles(mut frame: impl FnMut() -> u64) {
    let mut frames = |count| (0..count).map(|_| frame()).sum::<u64>();
    frames(24);
    let mut seen = 0;
    assert_eq!(allocations(|| seen = frames(48)), 0);
    assert_ne!(seen, 0, "the frames did nothing");
}

#[test]
fn tracing_reuses_its_buffers() {
    let (mut sim, pawns) = crowd(schema!(Pawn, nudge, travel));
    sim.set_tracing(true);
    assert_settles(|| {
        push(&mut sim, &pawns);
        sim.tick().unwrap();
        sim.rule_costs().map(|cost| cost.calls).sum()
    });
}

/// With one thread, rayon has nothing to allocate and all the slices are made where they are counted.
#[test]
fn shared_rules_reuse_their_outboxes() {
    let threads = cascade::Threads::new(1).unwrap().eager();
    let mut sim = Simulation::builder(schema!(Pawn, nudge, travel)).threads(threads).build().unwrap();
    let pawns: Vec<_> = (0..PAWNS).map(|_| sim.spawn(Pawn)).collect();
    assert_settles(|| {
        push(&mut sim, &pawns);
        sim.tick().map(|report| report.mutations).unwrap()
    });
}

#[track_caller]
fn assert_ticks_settle(schema: Schema) {
    let (mut sim, pawns) = crowd(schema);
    assert_settles(|| {
        push(&mut sim, &pawns);
        sim.tick().unwrap().mutations
    });
}

#[test]
fn reducers_events_and_a_folding_committer() {
    assert_ticks_settle(schema!(nudge, travel, Pawn));
}

#[test]
fn many_facts_on_one_entity() {
    #[fact(set)]
    struct Visit(Entity);

    #[reducer(on = Push)]
    fn visit(me: Entity, out: Emit<Visit>) {
        out.emit(Entity::GLOBAL, Visit(me));
    }

    #[reduce_when(Visit)]
    fn count(visits: Facts<Visit>) -> Nudge {
        Nudge(visits.iter().filter(|visit| visit.0.slot() < 9).count() as u8)
    }

    assert_ticks_settle(schema!(visit, count, travel, Pawn));
}

#[test]
fn joins_batches_and_vetoes() {
    #[veto(Push)]
    fn resist(me: Entity, push: &Push, out: Emit<Echo>) -> bool {
        out.emit(me, Echo(0));
        push.0 == 2
    }

    #[reduce_when(any(Push, Echo), unless = Destroy)]
    fn join(push: &Push, echo: Option<&Echo>) -> Nudge {
        Nudge(push.0 + echo.map_or(0, |echo| echo.0))
    }

    #[reduce_batch_when(Push, Echo)]
    fn batch(batch: Batch<(Entity, &Push, &Pawn)>, out: Emit<Nudge>) {
        batch.for_each(|(pawn, push, _)| out.emit(pawn, Nudge(push.0)));
    }

    assert_ticks_settle(schema!(resist, join, batch, travel));
}

#[test]
fn recursion_and_passes() {
    #[reducer(on = Push)]
    fn ring(push: &Push) -> Echo {
        Echo(4 * push.0)
    }

    #[reducer(on = Echo)]
    fn in_rounds(echo: &Echo) -> (Echo, Nudge) {
        (Echo(echo.0 / 2), Nudge(0))
    }

    #[reduce_when(Echo, each_pass)]
    fn in_passes(echoes: Facts<Echo>) -> (Option<Echo>, Nudge) {
        (echoes.fresh().map(|echo| Echo(echo.0 / 2)).next(), Nudge(0))
    }

    assert_ticks_settle(schema!(ring, in_rounds, travel, Pawn));
    assert_ticks_settle(schema!(ring, in_passes, travel, Pawn, again = [Echo]));
}

#[test]
fn each_tick_rules_and_reactions() {
    #[reducer(each_tick, every = 3)]
    fn drift(_: &Pawn) -> Nudge {
        Nudge(1)
    }

    #[reducer(on = Mutation<Distance>)]
    fn react(change: &Mutation<Distance>) -> Option<Nudge> {
        change.previous().map(|_| Nudge(2))
    }

    assert_ticks_settle(schema!(drift, react, travel, Push));
}

#[test]
fn every_policy_and_outputs_that_come_and_go() {
    #[output(policy = priority)]
    struct Strongest(u8);

    #[output(policy = latest)]
    struct Last(u8);

    #[output(policy = marker)]
    struct Pushed;

    #[committer]
    fn strongest(push: &Push) -> Strongest {
        Strongest(push.0)
    }

    #[committer]
    fn last(push: &Push, last: Option<&Last>) -> Commit<Last> {
        if last.is_some() { Commit::Remove } else { Commit::Set(Last(push.0)) }
    }

    #[committer(also_when_missing = Push)]
    fn pushed(_: Facts<Push>) -> Pushed {
        Pushed
    }

    assert_ticks_settle(schema!(strongest, last, pushed, Pawn));
}

#[test]
fn spawning_and_destroying_by_rules_and_by_the_host() {
    #[output]
    struct Spark;

    #[reducer(on = Push)]
    fn strike(spawn: Spawn<(Spark, Distance)>, out: Emit<Nudge>) {
        out.emit(spawn.spawn((Spark, Distance(0))), Nudge(1));
    }

    #[reducer(each_tick)]
    fn fade(_: &Spark) -> Destroy {
        Destroy
    }

    let (mut sim, mut pawns) = crowd(schema!(strike, fade, travel, Pawn));
    assert_settles(|| {
        for pawn in &mut pawns[..PAWNS / 2] {
            sim.destroy(*pawn);
            *pawn = sim.spawn((Pawn, Distance(0)));
        }
        push(&mut sim, &pawns);
        sim.tick().unwrap().mutations
    });
}

#[output]
struct Place {
    #[index(unique)]
    ticket: u64,
    #[index]
    team: u64,
    #[index(spatial, cell = 4)]
    at: [f64; 2],
}

fn place(ticket: u64) -> Place {
    Place { ticket, team: ticket / 50, at: [(ticket / 20) as f64, (ticket % 20) as f64] }
}

#[test]
fn queries_and_indexes() {
    #[committer]
    fn rotate(me: Entity, _: Facts<Push>, tick: Tick) -> Place {
        place((u64::from(me.slot()) + 7 * tick.0) % PAWNS as u64)
    }

    #[reducer(on = Push)]
    fn look(place: &Place, state: State) -> Nudge {
        let found = state.index(Place::BY_TICKET).get(&place.ticket).into_iter();
        let found = found.chain(state.index(Place::BY_TEAM).get(&place.team).take(2));
        let found = found.chain(state.index(Place::NEAR_AT).within_radius(&place.at, 1));
        let others = state.query::<(&Place, Option<&Distance>)>().any_of::<(Pawn, Distance)>().iter().take(2);
        Nudge((found.count() + others.count()) as u8)
    }

    assert_ticks_settle(schema!(rotate, look, travel, Pawn));
}

#[test]
fn indexes_whose_keys_are_new_each_tick() {
    #[committer]
    fn wander(me: Entity, _: Facts<Push>, tick: Tick) -> Place {
        place(u64::from(me.slot()) + 1_200 * tick.0)
    }

    assert_ticks_settle(schema!(wander, Pawn));
}

#[test]
fn reading_mutations_events_and_subscriptions() {
    let (mut sim, pawns) = crowd(schema!(nudge, travel, Pawn));
    let (distances, bumps) = (sim.subscribe::<Distance>(), sim.subscribe_events::<Bump>());
    let (mut changes, mut events) = (Vec::new(), Vec::new());
    assert_settles(|| {
        for _ in 0..2 {
            push(&mut sim, &pawns);
            sim.tick().unwrap();
            black_box((sim.mutations::<Distance>().last(), sim.events::<Bump>().last(), sim.changed_outputs().last()));
        }
        distances.read_into(&mut changes);
        bumps.read_into(&mut events);
        changes.len().min(events.len()) as u64
    });
}

#[test]
fn suspending_and_rolling_back() {
    let (mut sim, pawns) = crowd(schema!(nudge, travel, Pawn));
    let slice = TickOptions::new().work_budget(100).time_budget(Duration::from_secs(60));
    assert_settles(|| {
        push(&mut sim, &pawns);
        let rolled_back = sim.tick_with(&TickOptions::new().work_budget(1_000).on_incomplete(OnIncomplete::RollBack));
        assert_eq!(rolled_back.unwrap().status, TickStatus::RolledBack);
        while sim.tick_with(&slice).unwrap().status == TickStatus::Suspended {
            sim.emit(pawns[0], Nudge(1));
        }
        sim.mutations::<Distance>().len() as u64
    });
}

#[test]
fn a_backlog_in_every_mode() {
    for mode in [Admission::Fifo, Admission::PriorityFirst, Admission::RelevantFirst, Admission::VisibleFirst] {
        let (mut sim, pawns) = crowd(schema!(nudge, travel, Pawn));
        assert_settles(|| {
            push(&mut sim, &pawns);
            for relevance in [Relevance::Dormant, Relevance::Visible(1), Relevance::Hidden(2)] {
                pawns.iter().step_by(5).for_each(|&pawn| sim.set_relevance(pawn, relevance));
                sim.tick_with(&TickOptions::new().input_budget(PAWNS, mode)).unwrap();
            }
            sim.mutations::<Distance>().len() as u64
        });
    }
}

#[test]
fn an_idle_tick_right_after_a_spike() {
    let (mut sim, _) = crowd(schema!(nudge, travel, Pawn));
    for _ in 0..100_000 {
        let pawn = sim.spawn(Pawn);
        sim.emit(pawn, Push(1));
    }
    sim.tick().unwrap();
    assert_eq!(allocations(|| assert_eq!(sim.tick().unwrap().calls, 0)), 0);
}

#[test]
fn a_subscriber_that_sleeps_holds_no_more_as_ticks_pass() {
    let (mut sim, pawns) = crowd(schema!(nudge, travel, Pawn));
    let sleeper = sim.subscribe::<Distance>();
    let mut run = |ticks| {
        for _ in 0..ticks {
            let mayfly = sim.spawn(Distance(0));
            push(&mut sim, &pawns);
            sim.tick().unwrap();
            sim.destroy(mayfly);
        }
    };
    run(10);
    assert_eq!(growth(|| run(300)), 0);
    assert_eq!(sleeper.read().len(), PAWNS + 1);
}
