//! An ordinary world: each soldier has five outputs, of 80 bytes together.

use cascade::prelude::*;
use serde::{Deserialize, Serialize};

/// Changes the position and the health.
#[fact]
pub struct March;

#[output]
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Position([f32; 3]);

#[output]
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Velocity([f32; 3]);

#[output]
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Rotation([f32; 4]);

#[output]
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Health([u32; 2]);

#[output]
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Inventory([u16; 16]);

pub type Soldier = (Position, Velocity, Rotation, Health, Inventory);

#[committer]
pub fn advance(_: &March, position: &Position, velocity: &Velocity) -> Position {
    Position([0, 1, 2].map(|axis| position.0[axis] + velocity.0[axis]))
}

#[committer]
pub fn tire(_: &March, &Health([left, most]): &Health) -> Health {
    Health([left.wrapping_sub(1), most])
}

#[cascade::schema(advance, tire, Rotation, Inventory)]
pub struct Game;

pub fn soldiers(count: usize) -> impl Iterator<Item = Soldier> {
    let mut rng = fastrand::Rng::with_seed(4);
    (0..count).map(move |_| {
        let (position, velocity) = ([(); _].map(|()| 1e3 * rng.f32()), [(); _].map(|()| 1.0 + rng.f32()));
        let (rotation, inventory) = ([(); _].map(|()| rng.f32()), [(); _].map(|()| rng.u16(..500)));
        (Position(position), Velocity(velocity), Rotation(rotation), Health([100; 2]), Inventory(inventory))
    })
}

/// A world whose soldiers are published.
pub fn muster(count: usize) -> (Simulation, Vec<Entity>) {
    let mut sim = Simulation::new(Game);
    let entities = soldiers(count).map(|soldier| sim.spawn(soldier)).collect();
    sim.tick().unwrap();
    (sim, entities)
}

/// Whether `entities` still have the position and health that they were mustered with.
pub fn is_as_mustered(sim: &Simulation, entities: &[Entity]) -> bool {
    let mut soldiers = entities.iter().zip(soldiers(entities.len()));
    soldiers.all(|(&entity, soldier)| sim.get(entity) == Some(&soldier.0) && sim.get(entity) == Some(&soldier.3))
}
