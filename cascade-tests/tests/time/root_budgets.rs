//! Under a budget, the timers and `each_tick` calls of less relevant entities wait.

use std::collections::BTreeMap;

use cascade::{
    Admission, OnFailure, Reason, Relevance, SaveFormat, TickOptions, TickStatus,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{simulation, subjects};
use serde::{Deserialize, Serialize};

use self::{
    Admission::{Fifo, PriorityFirst, RelevantFirst, VisibleFirst},
    Relevance::{Dormant, Hidden, Visible},
};

#[fact(set)]
#[derive(Serialize, Deserialize)]
struct Ring(#[priority] u32);

/// Depends on all that has happened to its entity, and when.
#[output]
#[derive(Serialize, Deserialize)]
struct Log(u64);

#[fact(bag)]
struct Write(u64);

#[event]
struct Rang(u32);

#[event]
struct Thought;

#[event]
struct Dreamt;

const BROKEN: u32 = 13;

#[reducer(on = Ring)]
fn ring(me: Entity, ring: &Ring, tick: Tick, out: Publish<Rang>) -> Write {
    out.publish(me, Rang(ring.0));
    Write(if ring.0 == BROKEN { 0 } else { 1 + tick.0 * u64::from(ring.0) })
}

#[reducer(each_tick)]
fn think(me: Entity, _: &Log, tick: Tick, out: Publish<Thought>) -> Write {
    out.publish(me, Thought);
    Write(1 + tick.0)
}

#[reducer(each_tick, every = 6)]
fn dream(me: Entity, out: Publish<Dreamt>) {
    out.publish(me, Dreamt);
}

#[committer(on = Write)]
fn write(log: &mut Log, write: &Write) -> Result<(), &'static str> {
    log.0 = log.0.wrapping_mul(31).wrapping_add(write.0);
    if write.0 == 0 { Err("broken") } else { Ok(()) }
}

fn spawn(sim: &mut Simulation, relevance: Relevance) -> Entity {
    let entity = sim.spawn(Log(0));
    sim.set_relevance(entity, relevance);
    entity
}

fn rings(sim: &mut Simulation, options: &TickOptions) -> Vec<u32> {
    sim.tick_with(options).unwrap();
    sim.events::<Rang>().map(|(_, rang)| rang.0).collect()
}

#[test]
fn the_oldest_timer_fires_and_then_those_that_come_first_in_the_order() {
    for (order, second) in [(Fifo, 2), (PriorityFirst, 9), (RelevantFirst, 4), (VisibleFirst, 3)] {
        let mut sim = simulation!(ring, write);
        for (number, relevance) in [(1, Dormant), (2, Dormant), (3, Visible(1)), (4, Hidden(7)), (9, Hidden(0))] {
            let entity = spawn(&mut sim, relevance);
            sim.after(1, entity, Ring(number));
        }
        assert_eq!(rings(&mut sim, &TickOptions::new().timer_budget(2, order)), [1, second]);
        assert_eq!(rings(&mut sim, &TickOptions::new()).len(), 3);
        assert_eq!(sim.timer_count(), 0);
    }
}

#[test]
fn an_entitys_timers_of_one_tick_stay_together_and_apart_from_those_of_another() {
    let mut sim = simulation!(ring, write);
    let [first, late] = [(); 2].map(|()| sim.spawn(Log(0)));
    sim.after(1, first, Ring(1));
    let timers = [(2, 5), (1, 5), (1, 6), (1, 7)].map(|(ticks, number)| sim.after(ticks, late, Ring(number)));
    let budget = TickOptions::new().timer_budget(2, Fifo);
    assert_eq!(rings(&mut sim, &budget), [1]);
    assert_eq!((sim.due(timers[1]), sim.cancel(timers[3])), (Some(0), true));
    assert_eq!([(); 3].map(|()| rings(&mut sim, &TickOptions::new())), [vec![5, 6], vec![5], vec![]]);
}

#[test]
fn a_timer_that_waits_still_fires_after_a_speculation_within_its_tick() {
    let mut sim = simulation!(ring, write);
    for number in [1, 2] {
        let entity = sim.spawn(Log(0));
        sim.after(1, entity, Ring(number));
    }
    let slice = TickOptions::new().timer_budget(1, Fifo).work_budget(1);
    assert_eq!(sim.tick_with(&slice).unwrap().status, TickStatus::Suspended);
    let two_ticks = |sim: &mut Simulation| [(); 2].map(|()| rings(sim, &TickOptions::new()));
    assert_eq!(sim.speculate(two_ticks), [[1], [2]]);
    assert_eq!(two_ticks(&mut sim), [[1], [2]]);
}

#[test]
fn a_flood_of_relevant_timers_starves_no_other() {
    let mut sim = simulation!(ring, write);
    let far = [(); 5].map(|()| spawn(&mut sim, Dormant));
    let near = [(); 4].map(|()| spawn(&mut sim, Visible(9)));
    far.into_iter().for_each(|entity| _ = sim.after(1, entity, Ring(1)));
    for _ in far {
        near.into_iter().for_each(|entity| _ = sim.after(1, entity, Ring(2)));
        assert_eq!(rings(&mut sim, &TickOptions::new().timer_budget(3, RelevantFirst)), [1, 2, 2]);
    }
}

#[test]
fn the_most_relevant_think_in_every_tick_and_all_others_get_their_turns() {
    let mut sim = simulation!(think, dream, write);
    sim.overwrite(Entity::GLOBAL, Log(0));
    let far = Vec::from_iter((0..90).map(|score| spawn(&mut sim, Hidden(score))));
    let near = [(); 10].map(|()| spawn(&mut sim, Visible(0)));
    let asleep = spawn(&mut sim, Dormant);
    sim.tick().unwrap();

    let (mut last_thought, mut dreamers) = (BTreeMap::new(), BTreeMap::new());
    for tick in 0..48 {
        sim.tick_with(&TickOptions::new().each_tick_budget(20, VisibleFirst)).unwrap();
        let thinkers = subjects::<Thought>(&sim);
        assert_eq!(thinkers.len(), 1 + 20);
        assert!(near.iter().chain([&Entity::GLOBAL]).all(|entity| thinkers.contains(entity)));
        assert!(subjects::<Dreamt>(&sim).iter().all(|entity| thinkers.contains(entity)));
        last_thought.extend(thinkers.into_iter().map(|entity| (entity, tick)));
        dreamers.extend(subjects::<Dreamt>(&sim).into_iter().map(|entity| (entity, tick)));
        assert!(far.iter().all(|entity| tick - last_thought.get(entity).unwrap_or(&-1) < 16));
    }
    assert!(dreamers.len() == 100 && !last_thought.contains_key(&asleep));

    sim.tick().unwrap();
    assert_eq!(subjects::<Thought>(&sim).len(), 1 + 100);
}

#[test]
fn an_entity_that_waits_is_not_taken_to_have_missed_a_fact() {
    #[committer(also_when_missing = Write)]
    fn fade(writes: Facts<Write>) -> Commit<Log> {
        if writes.is_empty() { Commit::Remove } else { Commit::Keep }
    }

    let mut sim = simulation!(think, fade);
    let all = [(); 9].map(|()| sim.spawn(Log(0)));
    sim.set_tracing(true);
    sim.tick_with(&TickOptions::new().each_tick_budget(2, Fifo)).unwrap();
    assert!(all.iter().all(|&entity| sim.get::<Log>(entity).is_some()));
    let waited =
        all.iter().filter(|&&it| matches!(sim.why_not("think", it).unwrap().reasons[..], [Reason::OverBudget]));
    assert_eq!(waited.count(), 7);
}

fn game() -> Simulation {
    simulation!(ring, think, write)
}

/// A random tick under both budgets, in slices of this much work.
fn play(sim: &mut Simulation, seed: u64, work: u64) {
    let dice = &mut fastrand::Rng::with_seed(seed);
    let any = |dice: &mut fastrand::Rng| [Dormant, Hidden(1), Hidden(5), Visible(2)][dice.usize(..4)];
    spawn(sim, any(dice));
    let all = Vec::from_iter(sim.state().query::<Entity>());
    let one = |dice: &mut fastrand::Rng| all[dice.usize(..all.len())];
    sim.set_relevance(one(dice), any(dice));
    if dice.u8(..4) == 0 {
        sim.destroy(one(dice));
    }
    for _ in 0..dice.u8(..7) {
        sim.after(dice.u32(1..4), one(dice), Ring(dice.u32(1..20)));
    }
    let mut options = TickOptions::new().work_budget(work).on_failure(OnFailure::Isolate);
    if dice.u8(..5) > 0 {
        options = options.timer_budget(dice.usize(..3), VisibleFirst).each_tick_budget(dice.usize(..6), RelevantFirst);
    }
    while sim.tick_with(&options).unwrap().status == TickStatus::Suspended {
        options = TickOptions::new().work_budget(work).on_failure(OnFailure::Isolate);
    }
}

#[test]
fn saves_snapshots_copies_and_slices_change_nothing_of_what_waits() {
    let (mut straight, mut winding) = (game(), game());
    for seed in 0..100 {
        match seed % 4 {
            0 => {
                let before = winding.snapshot().unwrap();
                (0..8).for_each(|_| _ = winding.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap());
                winding.restore(&before).unwrap();
            }
            1 => winding.speculate(|sim| play(sim, !seed, u64::MAX)),
            2 => winding = winding.fork(),
            _ => {
                let save = winding.save(SaveFormat::Binary).unwrap();
                winding = game();
                winding.load(&save).unwrap();
            }
        }
        play(&mut straight, seed, u64::MAX);
        play(&mut winding, seed, 3);
        assert_eq!(winding.state_hash(), straight.state_hash(), "tick {seed}");
    }
}

#[test]
fn a_rebuild_and_a_replay_need_no_budget_and_can_go_on() {
    let mut sim = game();
    (0..10).for_each(|seed| play(&mut sim, seed, 5));
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    (10..60).for_each(|seed| play(&mut sim, seed, 5));

    // The host cancels a timer that waits while the tick is suspended.
    let mut timers = [(); 3].map(|()| sim.spawn(Log(0))).map(|entity| sim.after(1, entity, Ring(99))).into_iter();
    let options = TickOptions::new().timer_budget(2, PriorityFirst).on_failure(OnFailure::Isolate);
    assert_eq!(sim.tick_with(&options.clone().work_budget(1)).unwrap().status, TickStatus::Suspended);
    assert!(timers.any(|timer| sim.cancel(timer)));
    sim.tick_with(&options).unwrap();

    let bytes = recording.finish().unwrap();
    play(&mut sim, 60, 5);
    for follow in [History::rebuild, History::replay] {
        let mut other = game();
        follow(&mut History::open(&bytes[..]).unwrap(), &mut other).unwrap();
        play(&mut other, 60, 5);
        assert_eq!(other.state_hash(), sim.state_hash());
    }
}
