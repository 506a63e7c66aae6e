//! `join`: one join of five facts.

use cascade::prelude::*;
use workloads::{
    Checksum, Engine,
    join::{self, Input, Join, Kind, Setup},
};

use crate::host;

#[fact]
struct SpeedByInput(i32);
#[fact]
struct SpeedByEffects(i32);
#[fact]
struct Rotation(i32);
#[fact]
struct Gravity(i32);
#[fact]
struct Inertia(i32);
#[fact]
struct PositionResolved(join::PositionResolved);

#[output(affected_by = PositionResolved, policy = latest)]
struct Position(join::Position);

#[reduce_when(SpeedByInput, SpeedByEffects, Rotation, Gravity, Inertia)]
fn resolve(
    at: &Position,
    by_input: &SpeedByInput,
    by_effects: &SpeedByEffects,
    rotation: &Rotation,
    gravity: &Gravity,
    inertia: &Inertia,
) -> PositionResolved {
    PositionResolved(join::resolve(at.0, [by_input.0, by_effects.0, rotation.0, gravity.0, inertia.0]))
}

#[committer]
fn place(resolved: &PositionResolved) -> Position {
    Position(join::Position::resolved(resolved.0))
}

#[cascade::schema(resolve, place)]
struct Game;

pub struct Entry(Simulation);

impl Engine<Join> for Entry {
    fn new(setup: &Setup) -> Self {
        Self(host::populate(Simulation::new(Game), setup.positions.iter().map(|&at| Position(at))))
    }

    fn tick(&mut self, inputs: &[Input]) -> Checksum {
        let (sim, mut sum) = (&mut self.0, Checksum::default());
        for &Input { entity, kind, value } in inputs {
            let entity = host::handle(entity);
            match kind {
                Kind::SpeedByInput => sim.emit(entity, SpeedByInput(value)),
                Kind::SpeedByEffects => sim.emit(entity, SpeedByEffects(value)),
                Kind::Rotation => sim.emit(entity, Rotation(value)),
                Kind::Gravity => sim.emit(entity, Gravity(value)),
                Kind::Inertia => sim.emit(entity, Inertia(value)),
            }
        }
        sim.tick().unwrap();
        host::changes::<Position>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        sum
    }
}
