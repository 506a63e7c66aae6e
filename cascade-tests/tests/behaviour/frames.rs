//! The inputs between two calls of `tick` are a frame, and no two frames land in one step.

use std::{collections::BTreeSet, io::Cursor};

use cascade::{
    Admission, Guardrails, OnFailure, OnIncomplete, SaveFormat, TickOptions, TickStatus,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{Calls, Note, blamed, notes, schema};
use serde::{Deserialize, Serialize};

#[fact]
#[derive(Serialize, Deserialize)]
struct Earn(u32);

#[fact]
#[derive(Serialize, Deserialize)]
struct Bad;

#[fact]
#[derive(Serialize, Deserialize)]
struct Double;

#[fact]
#[derive(Serialize, Deserialize)]
struct Match;

#[output]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Gold(u32);

#[output]
#[derive(Serialize, Deserialize)]
struct Immortal;

#[committer]
fn earn(gold: &Gold, earned: &Earn) -> Gold {
    Gold(gold.0 + earned.0)
}

#[reducer(on = Bad)]
fn fail() {
    panic!("a bad input");
}

#[reducer(on = Double)]
fn double(me: Entity, then: Then<Match>) {
    then.emit(me, Match);
}

#[reducer(on = Match)]
fn match_gold(gold: &Gold) -> Earn {
    Earn(gold.0)
}

#[reducer(on_change = Gold)]
fn announce(me: Entity, gold: &Gold, before: Previous<Gold>, notes: Publish<Note>) {
    notes.publish(me, Note(format!("{:?} to {}", before.get().map(|gold| gold.0), gold.0)));
}

#[reducer(each_tick)]
fn idle(_: &Gold, calls: Res<Calls>) {
    calls.count();
}

#[veto(Destroy)]
fn spare(_: &Immortal) -> bool {
    true
}

fn game(limits: Guardrails) -> Simulation {
    let schema = schema!(earn, fail, double, match_gold, announce, idle, spare);
    Simulation::builder(schema).resource(Calls::default()).guardrails(limits).build().unwrap()
}

/// A game whose player has been published with no gold.
fn begun() -> (Simulation, Entity) {
    let mut sim = game(Guardrails::strict());
    let player = sim.spawn(Gold(0));
    sim.tick().unwrap();
    (sim, player)
}

fn gold(sim: &Simulation, player: Entity) -> u32 {
    sim.get::<Gold>(player).unwrap().0
}

/// Holds up a tick while the host plays this many frames, and then commits it. Those frames are late.
fn fall_behind(sim: &mut Simulation, frames: usize, mut play: impl FnMut(&mut Simulation, usize)) {
    let stall = TickOptions::new().work_budget(1).on_incomplete(OnIncomplete::RollBack);
    sim.emit_all([(Entity::GLOBAL, Earn(1)), (Entity::GLOBAL, Earn(1))]);
    for frame in 0..frames {
        assert_eq!(sim.tick_with(&stall).unwrap().status, TickStatus::RolledBack);
        play(sim, frame);
    }
    sim.tick().unwrap();
}

#[test]
fn a_failure_costs_no_other_frame_its_input() {
    let (mut sim, player) = begun();
    let mut errors = 0;
    for frame in 0..100 {
        if frame % 10 == 5 {
            sim.emit(Entity::GLOBAL, Bad);
        }
        sim.emit(player, Earn(1 + frame % 2));
        errors += u32::from(sim.tick().is_err());
    }
    assert_eq!((errors, gold(&sim, player)), (10, 150));
}

#[test]
fn equal_inputs_of_frames_that_pass_during_a_suspension_all_count() {
    let (mut sim, player) = begun();
    for _ in 0..100 {
        sim.emit(player, Earn(1));
        sim.tick_with(&TickOptions::new().work_budget(10)).unwrap();
    }
    while sim.tick().unwrap().backlog > 0 {}
    assert_eq!(gold(&sim, player), 100);
}

#[test]
fn late_frames_run_in_order_each_to_its_end_in_one_tick() {
    let (mut sim, player) = begun();
    fall_behind(
        &mut sim,
        3,
        |sim, frame| if frame == 1 { sim.emit(player, Double) } else { sim.emit(player, Earn(3)) },
    );
    sim.emit(player, Earn(1));
    let calls = Calls::of(&sim);
    let report = sim.tick().unwrap();
    assert_eq!(notes(&sim), ["Some(0) to 3", "Some(3) to 6", "Some(6) to 9", "Some(9) to 10"]);
    assert_eq!((report.backlog, report.mutations, Calls::of(&sim) - calls), (0, 1, 1));
}

#[test]
fn a_committer_draws_other_numbers_in_each_frame() {
    #[committer]
    fn gamble(me: Entity, _: &Earn, mut rng: Rng, notes: Publish<Note>) -> Gold {
        notes.publish(me, Note(rng.below(u32::MAX).to_string()));
        Gold(0)
    }

    let mut sim = Simulation::new(schema!(gamble));
    fall_behind(&mut sim, 5, |sim, _| sim.emit(Entity::GLOBAL, Earn(1)));
    sim.tick().unwrap();
    assert_eq!(BTreeSet::from_iter(notes(&sim)).len(), 5);
}

#[test]
fn an_overwrite_takes_effect_in_its_own_frame() {
    let (mut sim, player) = begun();
    fall_behind(
        &mut sim,
        3,
        |sim, frame| if frame == 1 { sim.overwrite(player, Gold(50)) } else { sim.emit(player, Earn(3)) },
    );
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["Some(0) to 3", "Some(3) to 50", "Some(50) to 53"]);
}

#[test]
fn a_destroy_rejects_only_the_inputs_of_its_frame_and_after() {
    let (mut sim, player) = begun();
    fall_behind(&mut sim, 3, |sim, frame| {
        sim.emit(player, Earn(3));
        if frame == 1 {
            sim.destroy(player);
        }
    });
    assert_eq!(sim.tick().unwrap().rejected, 2);
    assert_eq!((notes(&sim), sim.is_alive(player)), (vec!["Some(0) to 3"], false));
}

#[test]
fn a_survivor_keeps_the_inputs_of_every_frame() {
    let mut sim = game(Guardrails::strict());
    let player = sim.spawn((Gold(0), Immortal));
    fall_behind(&mut sim, 9, |sim, _| {
        sim.emit(player, Earn(1));
        sim.destroy(player);
    });
    while sim.tick().unwrap().backlog > 0 {}
    assert_eq!(gold(&sim, player), 9);
}

#[test]
fn a_bad_input_of_a_late_frame_takes_only_itself() {
    let (mut sim, player) = begun();
    fall_behind(&mut sim, 20, |sim, frame| {
        sim.emit(player, Earn(1));
        if frame % 7 == 3 {
            sim.emit(player, Bad);
        }
    });
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Bad"; 3]);
    assert_eq!((sim.tick().unwrap().backlog, gold(&sim, player)), (0, 20));
}

#[test]
fn frames_that_are_together_past_a_guardrail_take_several_ticks() {
    for limits in [Guardrails { steps: 25, ..Guardrails::strict() }, Guardrails { facts: 40, ..Guardrails::strict() }] {
        let mut sim = game(limits);
        let player = sim.spawn(Gold(0));
        fall_behind(&mut sim, 100, |sim, _| sim.emit(player, Earn(1)));
        let ticks = 1 + std::iter::repeat_with(|| sim.tick().unwrap().backlog).take_while(|&left| left > 0).count();
        assert_eq!(gold(&sim, player), 100);
        assert!((5..=12).contains(&ticks), "{ticks} ticks");
    }
}

#[test]
fn under_an_input_budget_an_entity_catches_up_several_frames_a_tick() {
    let (mut sim, player) = begun();
    fall_behind(&mut sim, 10, |sim, _| sim.emit(player, Earn(1)));
    let budget = TickOptions::new().input_budget(4, Admission::Fifo);
    assert_eq!(
        [(); 3].map(|()| (sim.tick_with(&budget).unwrap().backlog, gold(&sim, player))),
        [(6, 4), (2, 8), (0, 10)]
    );
}

#[test]
fn a_tick_that_was_rolled_back_can_be_made_smaller() {
    let mut sim = game(Guardrails::default());
    let players = [(); 50].map(|()| sim.spawn(Gold(0)));
    sim.tick().unwrap();
    sim.emit_all(players.map(|player| (player, Earn(1))));
    let short = TickOptions::new().work_budget(120).on_incomplete(OnIncomplete::RollBack);
    assert_eq!(sim.tick_with(&short).unwrap().status, TickStatus::RolledBack);
    sim.emit(players[0], Earn(1));

    let small = short.input_budget(10, Admission::Fifo);
    assert_eq!([(); 6].map(|()| sim.tick_with(&small).unwrap().backlog), [41, 31, 21, 11, 1, 0]);
    assert_eq!(players.iter().map(|&player| gold(&sim, player)).sum::<u32>(), 51);
}

/// A game with frames that would collapse, conflict or give another sum if they met.
fn behind() -> (Simulation, Entity) {
    let (mut sim, player) = begun();
    fall_behind(&mut sim, 5, |sim, frame| match frame {
        0 => sim.overwrite(player, Gold(10)),
        3 => sim.emit(player, Double),
        _ => sim.emit(player, Earn(1)),
    });
    sim.emit(player, Earn(2));
    (sim, player)
}

#[test]
fn snapshots_forks_and_saves_keep_frames_apart() {
    let (mut sim, player) = behind();
    let (snapshot, hash) = (sim.snapshot().unwrap(), sim.state_hash().unwrap());
    let mut copies = vec![sim.fork()];
    for format in [SaveFormat::Binary, SaveFormat::Json] {
        let mut loaded = game(Guardrails::strict());
        loaded.load(&sim.save(format).unwrap()).unwrap();
        copies.push(loaded);
    }
    sim.tick().unwrap();
    sim.restore(&snapshot).unwrap();
    for mut copy in copies.into_iter().chain([sim]) {
        assert_eq!(copy.state_hash().unwrap(), hash);
        copy.tick().unwrap();
        assert_eq!(gold(&copy, player), 27);
    }
}

#[test]
fn the_hash_tells_where_a_frame_ends() {
    let hashes = [[1, 1], [2, 0]].map(|inputs| {
        let (mut sim, player) = begun();
        fall_behind(&mut sim, 2, |sim, frame| (0..inputs[frame]).for_each(|_| sim.emit(player, Earn(1))));
        sim.state_hash().unwrap()
    });
    assert_ne!(hashes[0], hashes[1]);
}

#[test]
fn a_replay_keeps_frames_apart() {
    let (mut sim, player) = behind();
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    sim.emit(player, Bad);
    sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();

    let mut replayed = game(Guardrails::strict());
    History::open(Cursor::new(recording.finish().unwrap())).unwrap().replay(&mut replayed).unwrap();
    assert_eq!((gold(&replayed, player), notes(&replayed)), (27, notes(&sim)));
}
