//! The smallest tick that changes something: one input, one reducer and one committer, on one entity.
//!
//! The host only emits and ticks, so the count is the engine's alone. Since it reads nothing, its checksums
//! are empty, and the result is checked when the entry is dropped.

use cascade::prelude::*;
use workloads::{Case, Checksum, Engine, Workload};

pub struct Minimal;

impl Workload for Minimal {
    const NAME: &'static str = "minimal";
    type Setup = ();
    /// The length of a step.
    type Input = u32;
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        vec![Case { name: "1/1", setup: (), ticks_per_round: 10_000, next_inputs: Box::new(|| vec![1]) }]
    }
}

pub struct Reference;

impl Engine<Minimal> for Reference {
    fn new((): &()) -> Self {
        Self
    }

    fn tick(&mut self, _: &[u32]) -> Checksum {
        Checksum::default()
    }
}

#[fact]
struct Step(u32);
#[fact]
struct Moved(u32);

#[output]
struct Position(u32);

#[reducer(on = Step)]
fn walk(step: &Step, at: &Position) -> Moved {
    Moved(at.0 + step.0)
}

#[committer]
fn place(moved: &Moved) -> Position {
    Position(moved.0)
}

#[cascade::schema(walk, place)]
struct Game;

pub struct Entry {
    sim: Simulation,
    walker: Entity,
    distance: u32,
}

impl Engine<Minimal> for Entry {
    fn new((): &()) -> Self {
        let mut sim = Simulation::new(Game);
        let walker = sim.spawn(Position(0));
        sim.tick().unwrap();
        Self { sim, walker, distance: 0 }
    }

    fn tick(&mut self, steps: &[u32]) -> Checksum {
        self.distance += steps[0];
        self.sim.emit(self.walker, Step(steps[0]));
        self.sim.tick().unwrap();
        Checksum::default()
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        assert_eq!(self.sim.get::<Position>(self.walker).map(|at| at.0), Some(self.distance), "a step was lost");
    }
}
