//! A blamed timer or reaction comes again, ever later, until it works or the host cancels it.

use std::io::Cursor;

use cascade::{
    Blamed, OnFailure, SaveFormat, TickOptions,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{blamed, simulation};
use serde::{Deserialize, Serialize};

/// Fails before this tick.
#[fact]
#[derive(Serialize, Deserialize)]
struct Ring(u64);

#[fact]
#[derive(Serialize, Deserialize)]
struct Silence(Timer<Ring>);

#[fact]
#[derive(Serialize, Deserialize)]
struct Rung;

/// Its reaction fails before this tick.
#[output]
#[derive(Serialize, Deserialize)]
struct Alarm(u64);

#[output]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct RungAt(u64);

#[reducer(on = Ring)]
fn ring(ring: &Ring, tick: Tick) -> Rung {
    assert!(tick.0 >= ring.0, "too early");
    Rung
}

#[reducer(on = Mutation<Alarm>)]
fn notice(alarm: &Alarm, tick: Tick) -> Rung {
    assert!(tick.0 >= alarm.0, "too early");
    Rung
}

#[reducer(on = Silence)]
fn silence(silence: &Silence, later: Later<Ring>) {
    later.cancel(silence.0);
}

#[committer]
fn note(_: &Rung, tick: Tick) -> RungAt {
    RungAt(tick.0)
}

fn game() -> Simulation {
    simulation!(ring, notice, silence, note)
}

/// The numbers of those that have a failure, among this many ticks.
fn failing_ticks(sim: &mut Simulation, ticks: usize) -> Vec<u64> {
    let isolate = TickOptions::new().on_failure(OnFailure::Isolate);
    let reports = (0..ticks).map(|_| sim.tick_with(&isolate).unwrap());
    reports.filter(|report| !report.failures.is_empty()).map(|report| report.tick).collect()
}

#[test]
fn a_timer_waits_twice_as_long_after_each_failure_until_it_works() {
    let mut sim = game();
    let bell = sim.spawn(());
    sim.after(1, bell, Ring(20));
    assert_eq!(failing_ticks(&mut sim, 100), [0, 1, 3, 7, 15]);
    assert_eq!((sim.get(bell), sim.timer_count()), (Some(&RungAt(31)), 0));
}

#[test]
fn the_wait_stops_growing_at_1024_ticks() {
    let mut sim = game();
    sim.after(1, Entity::GLOBAL, Ring(u64::MAX));
    assert_eq!(failing_ticks(&mut sim, 4_100)[9..], [511, 1_023, 2_047, 3_071, 4_095]);
}

#[test]
fn a_reaction_comes_again_too() {
    let mut sim = game();
    let bell = sim.spawn(Alarm(5));
    assert_eq!(failing_ticks(&mut sim, 20), [1, 2, 4]);
    assert_eq!(sim.get(bell), Some(&RungAt(8)));
}

/// A reaction fails before the tick that its `previous` or its `next` names.
mod overtaken {
    use cascade_tests::{Note, notes};

    use super::*;

    #[fact(set)]
    #[derive(Serialize, Deserialize)]
    struct Set(Option<u64>);

    #[committer]
    fn set(set: &Set) -> Commit<Alarm> {
        set.0.map_or(Commit::Remove, |tick| Commit::Set(Alarm(tick)))
    }

    #[reducer(on = Mutation<Alarm>)]
    fn follow(me: Entity, change: &Mutation<Alarm>, tick: Tick, out: Publish<Note>) {
        let [previous, next] = [change.previous(), change.next()].map(|alarm| alarm.map(|alarm| alarm.0));
        assert!(Some(tick.0) >= previous.max(next), "too early");
        out.publish(me, Note(format!("{previous:?} to {next:?}")));
    }

    /// Sets these values, one a tick. Gives what the rule has seen, and the failures so far of each that it has failed.
    fn play(values: &[Option<u64>]) -> (Vec<String>, Vec<u32>) {
        let mut sim = simulation!(set, follow);
        let recording = sim.record(Vec::new(), Level::Replay).unwrap();
        let (bell, mut seen, mut failures) = (sim.spawn(()), Vec::new(), Vec::new());
        for tick in 0..40 {
            sim.emit_all(values.get(tick).map(|&value| (bell, Set(value))));
            let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
            failures.extend(report.failures.iter().flat_map(TickError::retries).map(|retry| retry.failures()));
            seen.extend(notes(&sim).into_iter().map(str::to_owned));
        }
        assert_eq!(sim.timer_count(), 0);
        let bytes = recording.finish().unwrap();
        for play in [History::rebuild, History::replay] {
            let mut played = simulation!(set, follow);
            play(&mut History::open(Cursor::new(&bytes)).unwrap(), &mut played).unwrap();
            assert_eq!(played.state_hash().unwrap(), sim.state_hash().unwrap());
        }
        (seen, failures)
    }

    #[test]
    fn a_newer_change_joins_the_reaction_that_waits() {
        assert_eq!(play(&[Some(0), Some(9), Some(1)]).0, ["None to Some(0)", "Some(0) to Some(1)"]);
        assert_eq!(play(&[Some(9), Some(9), Some(9), Some(9), Some(9), Some(2)]).0, ["None to Some(2)"]);
    }

    #[test]
    fn the_two_keep_the_count_of_failures() {
        assert_eq!(play(&[Some(7), Some(8), Some(6)]), (vec!["None to Some(6)".to_owned()], vec![1, 2, 3]));
    }

    #[test]
    fn no_reaction_comes_if_the_two_cancel_out() {
        assert_eq!(play(&[Some(9), None]), (vec![], vec![1]));
        assert_eq!(play(&[Some(0), Some(9), Some(0)]).0, ["None to Some(0)"]);
    }
}

#[test]
fn the_error_has_a_copy_and_says_when_it_comes_again() {
    let mut sim = game();
    let bell = sim.spawn(());
    let timer = sim.after(1, bell, Ring(9));
    for (failures, due) in [(1, 1), (2, 3)] {
        let error = sim.tick().unwrap_err();
        let ([Blamed::Timer(_)], &[retry]) = (error.blamed(), error.retries()) else { panic!("{error}") };
        assert_eq!((blamed(&error), retry.entity()), (vec!["Ring(9)".to_owned()], bell));
        assert_eq!((retry.failures(), retry.due(), sim.due(timer)), (failures, due, Some(due)));
        sim.tick().unwrap();
        assert_eq!(sim.due(timer), Some(due));
    }
}

#[test]
fn the_host_can_cancel_it_before_or_after_the_commit() {
    for commits_first in [false, true] {
        let mut sim = game();
        let bell = sim.spawn(Alarm(9));
        sim.after(2, bell, Ring(9));
        sim.tick().unwrap();
        let retries = sim.tick().unwrap_err().retries().to_vec();
        if commits_first {
            sim.tick().unwrap();
        }
        assert_eq!(
            Vec::from_iter(retries.iter().chain(&retries).map(|&it| sim.cancel_retry(it))),
            [true, true, false, false]
        );
        assert_eq!((failing_ticks(&mut sim, 40), sim.get::<RungAt>(bell)), (vec![], None));
    }
}

#[test]
fn its_handle_still_cancels_it() {
    let cancellations: [fn(&mut Simulation, Timer<Ring>); 2] =
        [|sim, timer| assert!(sim.cancel(timer)), |sim, timer| sim.emit(Entity::GLOBAL, Silence(timer))];
    for cancel in cancellations {
        let mut sim = game();
        let timer = sim.after(1, Entity::GLOBAL, Ring(99));
        assert_eq!(failing_ticks(&mut sim, 4), [0, 1, 3]);
        cancel(&mut sim, timer);
        assert_eq!((failing_ticks(&mut sim, 40), sim.timer_count()), (vec![], 0));
    }
}

#[test]
fn a_rule_can_cancel_it_in_the_tick_in_which_it_fails() {
    let mut sim = game();
    let timer = sim.after(1, Entity::GLOBAL, Ring(99));
    sim.emit(Entity::GLOBAL, Silence(timer));
    assert_eq!((failing_ticks(&mut sim, 40), sim.timer_count()), (vec![0], 0));
}

#[test]
fn it_ends_with_its_entity() {
    let mut sim = game();
    let bell = sim.spawn(());
    sim.after(1, bell, Ring(99));
    assert_eq!(failing_ticks(&mut sim, 1), [0]);
    sim.destroy(bell);
    assert_eq!((failing_ticks(&mut sim, 40), sim.timer_count()), (vec![1], 0));
}

/// A timer and a reaction, which have each failed.
fn troubled(sim: &mut Simulation) {
    let bell = sim.spawn(Alarm(12));
    sim.after(1, bell, Ring(12));
    assert_eq!(failing_ticks(sim, 3), [0, 1, 2]);
}

#[test]
fn snapshots_forks_and_saves_keep_the_count_of_failures() {
    let mut sim = game();
    troubled(&mut sim);
    let (snapshot, hash) = (sim.snapshot().unwrap(), sim.state_hash().unwrap());
    let mut copies = vec![sim.fork()];
    for format in [SaveFormat::Binary, SaveFormat::Json] {
        let mut loaded = game();
        loaded.load(&sim.save(format).unwrap()).unwrap();
        copies.push(loaded);
    }
    failing_ticks(&mut sim, 3);
    sim.restore(&snapshot).unwrap();
    for mut copy in copies.into_iter().chain([sim]) {
        assert_eq!(copy.state_hash().unwrap(), hash);
        assert_eq!(failing_ticks(&mut copy, 40), [3, 4, 7, 8]);
    }
}

#[test]
fn a_recording_has_the_retries_and_their_cancellation() {
    let mut sim = game();
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    troubled(&mut sim);
    let retry = sim.tick().unwrap_err().retries()[0];
    assert!(sim.cancel_retry(retry));
    assert_eq!(failing_ticks(&mut sim, 3), [4]);

    let bytes = recording.finish().unwrap();
    for play in [History::rebuild, History::replay] {
        let mut played = game();
        play(&mut History::open(Cursor::new(&bytes)).unwrap(), &mut played).unwrap();
        assert_eq!(played.state_hash().unwrap(), sim.state_hash().unwrap());
        assert_eq!(failing_ticks(&mut played, 40), [8]);
    }
}
