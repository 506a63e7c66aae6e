//! The shapes that cost the shipped features most. None of them fails.

use cascade::{
    hierarchy::{self, Parent},
    prelude::*,
    reservation::{self, Capacity, Holders, Mode, Reserve},
};

use super::{case, isolate};
use crate::process::Case;

const SIZE: u32 = 100_000;

pub const CASES: &[Case] = &[
    case!("hanging on a deep hierarchy", SIZE, hang_on_a_chain),
    case!("displacing reservations", SIZE, displace_all),
];

#[cascade::schema(hierarchy, reservation)]
struct Game;

/// Pairs of a parent and a child, a tenth as many as the chain is deep, are born at its end.
fn hang_on_a_chain(size: u32) -> f64 {
    let mut sim = Simulation::new(Game);
    let root = sim.spawn(());
    let end = (0..size).fold(root, |parent, _| sim.spawn(Parent(parent)));
    sim.tick().unwrap();
    sim.tick().unwrap();
    for _ in 0..size / 10 {
        let parent = sim.spawn(Parent(end));
        sim.spawn(Parent(parent));
    }
    isolate(&mut sim, 0)
}

/// Half of the entities fill a target, and the other half take their places in one tick.
fn displace_all(size: u32) -> f64 {
    let mut sim = Simulation::new(Game);
    let target = sim.spawn(Capacity(size / 2));
    let [_, ms] = [0, 1].map(|priority| {
        for _ in 0..size / 2 {
            let owner = sim.spawn(());
            sim.emit(owner, Reserve { priority, ..Reserve::new(target, Mode::Units(1)) });
        }
        isolate(&mut sim, 0)
    });
    let holders = sim.get::<Holders>(target).unwrap();
    assert_eq!(holders.iter().filter(|held| held.priority == 1).count(), size as usize / 2);
    ms
}
