//! The final write. Only an invariant can stop it.

use std::mem;

use arrayvec::ArrayVec;

use super::{Driver, Published};
use crate::{Entity, schema::DESTROY, storage::Owned, world::World};

impl Driver {
    /// Applies the plan, publishes what has changed, and forgets the tick. Tells whether it did.
    #[inline]
    pub fn commit(&mut self, world: &mut World, published: &mut Published) -> bool {
        if self.outbox.draft.is_none() {
            self.write(world, published);
        } else if !self.write_if_sound(world, published) {
            return false;
        }
        self.publish_events(published);
        self.outbox.later.commit(world);
        if self.tracer.is_some() {
            self.keep_trace(world);
        }

        self.outbox.spawns.get_mut().clear();
        self.present.drain(|fact| self.columns[fact as usize].clear(&mut self.outbox.inlets[fact as usize]));
        if self.doomed.len() > 0 {
            self.doomed.clear(self.doomed.len() as u32);
        }
        self.forget_tries();
        world.tick += 1;
        true
    }

    #[inline]
    pub fn forget_tries(&mut self) {
        self.blamed_calls.clear();
        (self.failures, self.overloads) = (0, 0);
    }

    /// Writes the entities and outputs.
    #[inline]
    pub(super) fn write(&mut self, world: &mut World, published: &mut Published) {
        published.clear();
        self.outbox.spawns.get_mut().iter().for_each(|_| _ = world.spawn());
        self.set(world, published);
        let has_removed = self.remove(world, published);
        publish_creations(world, published, has_removed);
    }

    #[inline]
    fn set(&mut self, world: &mut World, published: &mut Published) {
        let has_newborn = !world.births.is_empty();
        self.planned.drain(|output| {
            let plan = &mut self.outbox.plans[output as usize];
            let updated = plan.updated.rows();
            if !updated.is_empty() {
                world.exchange(output, updated);
                if has_newborn {
                    // A spawn and a change are one creation.
                    updated.retain(|entity| !world.newborn.contains(entity.slot()), |_, _| {});
                }
                if !updated.is_empty() {
                    updated.swap(&mut published.changes[output as usize].updated);
                    published.changed.insert(output);
                }
            }
            if !plan.created.is_empty() {
                plan.created.rows().drain(|entity, value| world.give(output, entity, value));
            }
        });
    }

    /// Takes away outputs and entities, and tells whether there were any.
    #[inline]
    fn remove(&mut self, world: &mut World, published: &mut Published) -> bool {
        let (removals, destroyed) = (self.outbox.removals.get_mut(), &self.columns[DESTROY]);
        if removals.is_empty() && destroyed.len() == 0 {
            return false;
        }
        // What was never published is not published as removed.
        let mut publish = |is_newborn: bool, output: u32, entity: Entity, value: Owned<'_>| {
            if !is_newborn {
                published.changes[output as usize].removed.push(entity, value);
                published.changed.insert(output);
            }
        };
        for (output, entity) in removals.drain(..) {
            let is_newborn = world.newborn.contains(entity.slot());
            if let Some(value) = world.take(output, entity) {
                publish(is_newborn, output, entity, value);
            }
        }
        let mut doomed = destroyed.accepted_stamps().map(|stamp| stamp.entity).peekable();
        while doomed.peek().is_some() {
            let batch: ArrayVec<Entity, 64> = doomed.by_ref().take(64).collect();
            world.prefetch_outputs(&batch);
            for entity in batch {
                let is_newborn = world.newborn.contains(entity.slot());
                world.destroy(entity, |output, value| publish(is_newborn, output, entity, value));
            }
        }
        published.destroyed.extend(destroyed.accepted_stamps().map(|stamp| stamp.entity));
        true
    }

    #[inline]
    fn publish_events(&mut self, published: &mut Published) {
        self.announced.drain(|event| {
            let (rows, events) = (self.outbox.events[event as usize].rows(), &mut published.events[event as usize]);
            if !rows.is_empty() {
                mem::swap(rows, &mut events.rows);
                events.order.extend(0..events.rows.len() as u32);
                events.order.sort_unstable_by_key(|&row| events.rows.head(row as usize).order());
                published.announced.insert(event);
            }
        });
    }
}

#[inline]
pub(crate) fn publish_creations(world: &mut World, published: &mut Published, has_removed: bool) {
    world.given.drain(|output| {
        let store = &mut world.stores[output as usize];
        if has_removed || !world.births.is_empty() {
            store.unpublished.retain(|&entity| world.entities.is_alive(entity) && store.table.contains(entity.slot()));
        }
        if !store.unpublished.is_empty() {
            mem::swap(&mut store.unpublished, &mut published.changes[output as usize].created);
            published.changed.insert(output);
        }
    });
    if !world.births.is_empty() {
        world.set_births(&[]);
    }
}
