//! Straight on the world, without commands, and the births in one batch. Each is recorded as it is made.
//!
//! Entities are destroyed by handle or, if `SWEEP`, in one pass over the table.

use bevy_ecs::prelude::{Component, Entity, World};
use workloads::{Checksum, Engine};

use super::{Body, Motion, Spawn};

#[derive(Component)]
struct Out<T: Send + Sync + 'static>(T);

fn bundle(&(body, motion): &(Body, Motion)) -> (Out<Body>, Out<Motion>) {
    (Out(body), Out(motion))
}

pub struct Peer<const SWEEP: bool> {
    world: World,
    seats: Vec<Entity>,
    is_leaving: Vec<bool>,
    freed: Vec<Entity>,
}

impl<const SWEEP: bool> Peer<SWEEP> {
    fn destroy_by_handle(&mut self, seats: impl Iterator<Item = usize>, sum: &mut Checksum) {
        for seat in seats {
            let leaver = self.world.entity_mut(self.seats[seat]);
            leaver.get::<Out<Body>>().expect("each has a body").0.record_death(sum);
            self.freed.push(leaver.despawn_no_free());
        }
        self.world.entity_allocator_mut().free_many(&self.freed);
        self.freed.clear();
    }

    fn sweep(&mut self, seats: impl Iterator<Item = usize>, sum: &mut Checksum) {
        seats.for_each(|seat| self.is_leaving[seat] = true);
        self.world.despawn_all_where::<&Out<Body>, ()>(|Out(body)| {
            let is_leaving = std::mem::take(&mut self.is_leaving[body.seat as usize]);
            if is_leaving {
                body.record_death(sum);
            }
            is_leaving
        });
    }
}

impl<const SWEEP: bool> Engine<Spawn> for Peer<SWEEP> {
    fn new(seats: &Vec<(Body, Motion)>) -> Self {
        let mut world = World::new();
        let seats: Vec<_> = world.spawn_batch(seats.iter().map(bundle)).collect();
        Self { world, is_leaving: vec![false; seats.len()], seats, freed: Vec::new() }
    }

    fn tick(&mut self, newcomers: &[(Body, Motion)]) -> Checksum {
        let mut sum = Checksum::default();
        let seats = newcomers.iter().map(|(body, _)| body.seat as usize);
        if SWEEP {
            self.sweep(seats, &mut sum);
        } else {
            self.destroy_by_handle(seats, &mut sum);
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
