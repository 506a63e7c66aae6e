//! A game that is always behind allocates nothing either.

use cascade::{Admission, Relevance, TickOptions, TickStatus, prelude::*};
use cascade_tests::simulation;

use crate::warm::assert_settles;

#[fact(bag)]
struct Earn(#[priority] u32);

#[output]
struct Gold(u32);

#[output]
struct Name(u64);

#[committer(on = Earn)]
fn earn(gold: &mut Gold, earned: &Earn) {
    gold.0 += earned.0;
}

fn players() -> (Simulation, [Entity; 40]) {
    let mut sim = simulation!(earn, Name);
    let players = [(); 40].map(|()| sim.spawn(Gold(0)));
    (sim, players)
}

/// One frame, with an input for each player.
fn play(sim: &mut Simulation, players: &[Entity]) {
    sim.emit_all(players.iter().map(|&player| (player, Earn(1 + player.slot() % 3))));
    sim.overwrite(players[0], Name(sim.tick_number()));
}

#[test]
fn under_an_input_budget_with_a_backlog_that_never_ends() {
    for order in [Admission::Fifo, Admission::PriorityFirst, Admission::RelevantFirst, Admission::VisibleFirst] {
        let (mut sim, players) = players();
        let budget = TickOptions::new().input_budget(players.len(), order);
        (0..3).for_each(|_| play(&mut sim, &players));
        let mut frame = || {
            play(&mut sim, &players);
            let turn = sim.tick_number() as usize;
            sim.set_relevance(players[turn % players.len()], Relevance::Visible(turn as u16 % 3));
            let report = sim.tick_with(&budget).unwrap();
            assert!(report.backlog >= players.len());
            report.mutations
        };
        (0..200).for_each(|_| _ = frame());
        assert_settles(frame);
    }
}

#[test]
fn with_late_frames_after_a_suspension_in_every_tick() {
    let (mut sim, players) = players();
    assert_settles(|| {
        for _ in 0..3 {
            play(&mut sim, &players);
            assert_eq!(sim.tick_with(&TickOptions::new().work_budget(10)).unwrap().status, TickStatus::Suspended);
        }
        play(&mut sim, &players);
        // Only late frames give it more than one step.
        u64::from(sim.tick().unwrap().steps - 1)
    });
}
