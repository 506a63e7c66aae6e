//! Recordings, saves, snapshots and the state hash follow ticks of several steps.

use cascade::{
    OnFailure, Relevance, SaveFormat, TickOptions, TickStatus,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{changes, simulation};
use serde::{Deserialize, Serialize};

/// One digit a step, from the last.
#[fact(set)]
#[derive(Serialize, Deserialize)]
struct Script(u32);

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rank(#[index] u32);

#[committer(on = Script)]
fn run(rank: &mut Option<Rank>, script: &Script) -> Option<Script> {
    *rank = Some(Rank((rank.take().map_or(0, |rank| rank.0) + script.0) % 3)).filter(|rank| rank.0 > 0);
    (script.0 > 9).then_some(Script(script.0 / 10))
}

#[reducer(on = Script)]
fn act(me: Entity, script: &Script, spawn: Spawn<Rank>, next: Emit<Script>, later: Later<Script>) -> Option<Destroy> {
    match script.0 % 10 {
        7 => next.emit(spawn.spawn(Rank(1)), Script(script.0 / 10)),
        8 => _ = later.after(2, me, Script(11)),
        _ => {}
    }
    (script.0 % 10 == 9).then_some(Destroy)
}

#[invariant]
fn does_not_fall(rank: &Rank, previous: Previous<Rank>, tick: Tick) -> bool {
    !tick.0.is_multiple_of(4) || previous.get().is_none_or(|previous| previous.0 <= rank.0)
}

fn new_game() -> Simulation {
    simulation!(run, act, does_not_fall)
}

/// Plays a tick of random scripts, in slices, and returns how many steps it took.
fn play(sim: &mut Simulation, rng: &mut fastrand::Rng) -> u32 {
    let newcomer = sim.spawn(Rank(2));
    sim.set_relevance(newcomer, Relevance::Visible(1));
    let entities = Vec::from_iter(sim.state().query::<Entity>());
    (0..4).for_each(|_| sim.emit(*rng.choice(&entities).unwrap(), Script(rng.u32(..100_000))));
    let options = TickOptions::new().on_failure(OnFailure::Isolate).work_budget(rng.u64(5..200));
    let mut reports = std::iter::repeat_with(|| sim.tick_with(&options).unwrap());
    reports.find(|report| report.status == TickStatus::Committed).unwrap().steps
}

/// The hash, mutations and deaths.
fn seen(sim: &mut Simulation) -> String {
    format!("{:?} {:?} {:?}", sim.state_hash(), changes::<Rank>(sim), sim.destroyed().to_vec())
}

#[test]
fn a_rebuild_and_a_replay_follow_each_tick() {
    for seed in 0..6 {
        let (mut sim, mut rng) = (new_game(), fastrand::Rng::with_seed(seed));
        let recording = sim.record(Vec::new(), Level::Replay).unwrap();
        let ticks = Vec::from_iter((0..40).map(|_| (play(&mut sim, &mut rng), seen(&mut sim))));
        assert!(ticks.iter().any(|&(steps, _)| steps >= 5));

        let bytes = recording.finish().unwrap();
        let [mut replay, mut rebuild] = [(); 2].map(|()| History::open(&bytes[..]).unwrap());
        let (mut replayed, mut rebuilt) = (new_game(), new_game());
        for (tick, (_, expected)) in ticks.into_iter().enumerate() {
            replay.replay_tick(&mut replayed).unwrap().unwrap();
            rebuild.rebuild_tick(&mut rebuilt).unwrap().unwrap();
            assert_eq!(seen(&mut replayed), expected, "seed {seed}, tick {tick}");
            assert_eq!(seen(&mut rebuilt), expected, "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn a_loaded_save_has_the_same_hash_and_goes_on_alike() {
    let (mut sim, mut rng) = (new_game(), fastrand::Rng::with_seed(1));
    for _ in 0..60 {
        let mut loaded = new_game();
        loaded.load(&sim.save(SaveFormat::Binary).unwrap()).unwrap();
        assert_eq!(loaded.state_hash(), sim.state_hash());
        play(&mut loaded, &mut rng.clone());
        play(&mut sim, &mut rng);
        assert_eq!(seen(&mut loaded), seen(&mut sim));
    }
}

#[test]
fn a_restore_brings_back_the_whole_save() {
    let (mut sim, mut rng) = (new_game(), fastrand::Rng::with_seed(2));
    for _ in 0..30 {
        let (snapshot, save, hash) = (sim.snapshot().unwrap(), sim.save(SaveFormat::Json).unwrap(), sim.state_hash());
        (0..3).for_each(|_| _ = play(&mut sim, &mut rng));
        sim.restore(&snapshot).unwrap();
        assert_eq!(String::from_utf8(sim.save(SaveFormat::Json).unwrap()), String::from_utf8(save));
        assert_eq!(sim.state_hash(), hash);
        play(&mut sim, &mut rng);
    }
}
