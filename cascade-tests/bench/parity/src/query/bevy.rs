//! A cached query, folded so that it runs table by table.

use bevy_ecs::prelude::{Component, QueryState, World};
use workloads::{Checksum, Engine};

use super::{Body, Query, Vector, answer, forecast};

#[derive(Component)]
struct Position(Vector);

#[derive(Component)]
struct Velocity(Vector);

pub struct Peer {
    world: World,
    moving: QueryState<(&'static Position, &'static Velocity)>,
}

impl Engine<Query> for Peer {
    fn new(bodies: &Vec<Body>) -> Self {
        let mut world = World::new();
        for &(position, velocity) in bodies {
            match velocity {
                Some(velocity) => world.spawn((Position(position), Velocity(velocity))),
                None => world.spawn(Position(position)),
            };
        }
        Self { moving: world.query(), world }
    }

    fn tick(&mut self, times: &[u32]) -> Checksum {
        answer(times, |time| {
            let moving = self.moving.iter(&self.world);
            moving.map(|(position, velocity)| forecast(position.0, velocity.0, time)).fold(0, u32::wrapping_add)
        })
    }
}
