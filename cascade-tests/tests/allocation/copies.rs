//! A warm `fork_into` allocates nothing, and a warm speculation only what its ticks would.

use cascade::{Admission, Relevance, TickOptions, prelude::*};
use cascade_tests::simulation;

use crate::{
    counter::{allocations, growth},
    warm::assert_settles,
};

#[fact(set)]
struct Shove(u32);

#[fact]
struct Split;

#[fact(set)]
struct Stash;

#[output]
struct Pawn {
    #[index(unique)]
    id: u32,
    #[index]
    team: u32,
    #[index(spatial)]
    at: [u32; 2],
}

#[output]
struct Pack {
    items: Vec<u32>,
    label: String,
}

#[cascade::feature]
mod board {
    use super::*;

    #[committer(on = Shove)]
    fn shove(pawn: &mut Pawn, shove: &Shove) {
        pawn.at[0] += shove.0;
    }

    #[committer(on = Stash)]
    fn stash(pack: &mut Pack) {
        pack.items[0] += 1;
    }

    #[reducer(on = Split)]
    fn split(old: &Pawn, pawns: Spawn<Pawn>, later: Later<Shove>) -> Destroy {
        later.after(2, pawns.spawn(pawn(old.id + 100)), Shove(1));
        Destroy
    }

    #[reducer(on = Mutation<Pawn>)]
    fn notice() {}
}

fn pawn(id: u32) -> Pawn {
    Pawn { id, team: id % 2, at: [id, 0] }
}

fn pack() -> Pack {
    Pack { items: vec![1, 2, 3], label: "pack".into() }
}

/// With a timer, a backlog, reactions, an input, an overwrite and an unpublished spawn.
fn busy_board() -> (Simulation, [Entity; 8]) {
    let mut sim = simulation!(board);
    let pawns = std::array::from_fn(|id| sim.spawn(pawn(id as u32)));
    sim.spawn(pack());
    sim.emit_all(pawns.map(|pawn| (pawn, Shove(1))));
    sim.tick_with(&TickOptions::new().input_budget(2, Admission::Fifo)).unwrap();
    sim.after(2, pawns[0], Shove(2));
    sim.emit(pawns[1], Shove(3));
    sim.overwrite(pawns[2], pawn(50));
    sim.set_relevance(pawns[3], Relevance::Dormant);
    sim.spawn(pawn(60));
    sim.state_hash().unwrap();
    (sim, pawns)
}

fn play(sim: &mut Simulation, pawn: Entity) -> u64 {
    sim.emit(pawn, Split);
    (0..3).map(|_| sim.tick().unwrap().mutations).sum()
}

#[test]
fn forking_into_a_fork_that_has_played_allocates_nothing() {
    let (sim, pawns) = busy_board();
    let mut fork = sim.fork();
    assert_settles(|| {
        sim.fork_into(&mut fork);
        play(&mut fork, pawns[0])
    });
}

#[test]
fn nested_speculations_allocate_nothing() {
    for is_tracing in [false, true] {
        let (mut sim, pawns) = busy_board();
        sim.set_tracing(is_tracing);
        assert_settles(|| sim.speculate(|sim| play(sim, pawns[0]) + sim.speculate(|sim| play(sim, pawns[1]))));
    }
}

#[test]
fn a_speculation_clones_no_field_that_its_ticks_do_not() {
    let mut sim = simulation!(board);
    let [kept, lost] = [(); 2].map(|()| sim.spawn(pack()));
    sim.tick().unwrap();
    let ticks = |sim: &mut Simulation| {
        sim.destroy(lost);
        for _ in 0..2 {
            sim.emit(kept, Stash);
            sim.tick().unwrap();
        }
    };
    (0..3).for_each(|_| sim.speculate(ticks));
    let speculated = allocations(|| sim.speculate(ticks));
    assert_eq!(growth(|| sim.speculate(ticks)), 0);
    (0..3).for_each(|_| ticks(&mut sim));
    // Each tick keeps the previous list and label.
    assert_eq!([speculated, allocations(|| ticks(&mut sim))], [4, 4]);
}

#[test]
fn forks_and_speculations_leave_nothing_behind() {
    let all = || {
        let (mut sim, pawns) = busy_board();
        let mut fork = sim.fork();
        sim.speculate(|sim| {
            play(sim, pawns[0]);
            sim.fork_into(&mut fork);
            fork.fork_into(sim);
        });
    };
    all();
    assert_eq!(growth(all), 0);
}
