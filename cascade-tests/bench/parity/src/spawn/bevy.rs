//! Straight on the world, without commands, and the births in one batch. Each is recorded as it is made.

use bevy_ecs::prelude::{Component, Entity, World};
use workloads::{Checksum, Engine};

use super::{Body, Motion, Spawn};

#[derive(Component)]
struct Out<T: Send + Sync + 'static>(T);

fn bundle(&(body, motion): &(Body, Motion)) -> (Out<Body>, Out<Motion>) {
    (Out(body), Out(motion))
}

pub struct Peer {
    world: World,
    seats: Vec<Entity>,
}

impl Engine<Spawn> for Peer {
    fn new(seats: &Vec<(Body, Motion)>) -> Self {
        let mut world = World::new();
        Self { seats: world.spawn_batch(seats.iter().map(bundle)).collect(), world }
    }

    fn tick(&mut self, newcomers: &[(Body, Motion)]) -> Checksum {
        let mut sum = Checksum::default();
        for (body, _) in newcomers {
            let leaver = self.world.entity_mut(self.seats[body.seat as usize]);
            leaver.get::<Out<Body>>().expect("each has a body").0.record_death(&mut sum);
            leaver.despawn();
        }
        for (entity, (body, _)) in self.world.spawn_batch(newcomers.iter().map(bundle)).zip(newcomers) {
            self.seats[body.seat as usize] = entity;
            body.record_birth(&mut sum);
        }
        // Or the record of removed components would grow for ever.
        self.world.clear_trackers();
        sum
    }
}
