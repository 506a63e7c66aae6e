//! A tick of many steps, each with one fact, one reducer and one committer, on one entity.
//!
//! An input is one step, and the host emits one fact that asks for them all. So the count for an input is
//! that of a further step. As in [`minimal`](crate::minimal), the result is checked when the entry is dropped.

use cascade::prelude::*;
use workloads::{Case, Checksum, Engine, Workload};

pub struct Steps;

impl Workload for Steps {
    const NAME: &'static str = "steps";
    type Setup = ();
    type Input = ();
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        vec![Case { name: "1/1k", setup: (), ticks_per_round: 10, next_inputs: Box::new(|| vec![(); 1_000]) }]
    }
}

pub struct Reference;

impl Engine<Steps> for Reference {
    fn new((): &()) -> Self {
        Self
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        Checksum::default()
    }
}

/// With the steps that are left.
#[fact]
struct Walk(u32);
#[fact(set)]
struct Moved(u32);

#[output]
struct Position(u32);

#[reducer(on = Walk)]
fn walk(walk: &Walk, _: &Position) -> Moved {
    Moved(walk.0 - 1)
}

#[committer(on = Moved)]
fn advance(at: &mut Position, moved: &Moved) -> Option<Walk> {
    at.0 += 1;
    (moved.0 > 0).then_some(Walk(moved.0))
}

#[cascade::schema(walk, advance)]
struct Game;

pub struct Entry {
    sim: Simulation,
    walker: Entity,
    distance: u32,
}

impl Engine<Steps> for Entry {
    fn new((): &()) -> Self {
        let mut sim = Simulation::new(Game);
        let walker = sim.spawn(Position(0));
        sim.tick().unwrap();
        Self { sim, walker, distance: 0 }
    }

    fn tick(&mut self, steps: &[()]) -> Checksum {
        self.distance += steps.len() as u32;
        self.sim.emit(self.walker, Walk(steps.len() as u32));
        self.sim.tick().unwrap();
        Checksum::default()
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        assert_eq!(self.sim.get::<Position>(self.walker).map(|at| at.0), Some(self.distance), "a step was lost");
    }
}
