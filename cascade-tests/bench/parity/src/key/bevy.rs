//! A hash map that the only writer keeps by hand. It records each change as it makes it.

use bevy_ecs::prelude::*;
use rustc_hash::FxHashMap;
use workloads::{Checksum, Engine};

use super::{Key, record};
use crate::{Handles, Request, record_answer};

#[derive(Component)]
struct Tag(u64);

#[derive(Component)]
struct Worth(u32);

pub struct Peer {
    world: World,
    handles: Handles,
    tags: QueryState<&'static mut Tag>,
    worths: QueryState<&'static Worth>,
    holders: FxHashMap<u64, Entity>,
}

impl Engine<Key> for Peer {
    fn new(entities: &Vec<(u64, u32)>) -> Self {
        let mut world = World::new();
        let handles: Handles =
            world.spawn_batch(entities.iter().map(|&(key, worth)| (Tag(key), Worth(worth)))).collect();
        let holders = (0..).zip(entities).map(|(index, &(key, _))| (key, handles.handle(index))).collect();
        Self { tags: world.query(), worths: world.query(), world, handles, holders }
    }

    fn tick(&mut self, requests: &[Request<u64>]) -> Checksum {
        let ((changes, questions), mut sum) = (Request::split(requests), Checksum::default());
        let mut tags = self.tags.query_mut(&mut self.world);
        for (index, key) in changes {
            let entity = self.handles.handle(index);
            let Ok(mut tag) = tags.get_mut(entity) else { continue };
            self.holders.remove(&std::mem::replace(&mut tag.bypass_change_detection().0, key));
            self.holders.insert(key, entity);
            record(index, key, &mut sum);
        }
        let worths = self.worths.query(&self.world);
        for (question, key) in questions {
            let worth = self.holders.get(&key).and_then(|&holder| worths.get(holder).ok());
            record_answer(question, worth.map_or(0, |worth| worth.0), &mut sum);
        }
        sum
    }
}
