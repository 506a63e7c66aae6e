//! Writes what a server has sent into a world that has no rules.
//!
//! It uses no [`Transaction`](super::Transaction). A message cannot fail once it is read, and in one message a slot
//! may pass from one entity to another.

use super::{Published, World};
use crate::{Entity, base::NumberSet, storage::Rows};

/// What a message does to one output. No slot is in it twice.
pub(crate) struct Patch {
    pub values: Rows<Entity>,
    /// The entities that lose the output. Each must have it now.
    pub removed: Vec<Entity>,
}

impl World {
    /// Applies the patches of `outputs`, and leaves them empty. They must not give one slot to two entities. An entity
    /// lives as long as it has an output.
    pub fn mirror(&mut self, patches: &mut [Patch], outputs: &NumberSet, published: &mut Published) {
        for output in outputs.iter() {
            for &entity in &patches[output as usize].removed {
                let value = self.take(output, entity).expect("the patch has been checked");
                published.changes[output as usize].removed.push(entity, value);
                published.changed.insert(output);
            }
        }
        for output in outputs.iter() {
            patches[output as usize].values.heads().iter().for_each(|entity| self.make_alive(entity, published));
        }
        for output in outputs.iter() {
            self.write_values(output, &mut patches[output as usize].values, published);
        }
        for output in outputs.iter() {
            for entity in patches[output as usize].removed.drain(..) {
                if entity != Entity::GLOBAL
                    && self.entities.is_alive(entity)
                    && self.outputs_of(entity).next().is_none()
                {
                    self.evict(entity, published);
                }
            }
        }
    }

    /// Gives `entity` its slot, and evicts any other entity from that slot.
    fn make_alive(&mut self, entity: Entity, published: &mut Published) {
        match self.entities.occupant(entity.slot()) {
            Some(holder) if holder == entity => return,
            Some(holder) => self.evict(holder, published),
            None => self.entities.generations.resize(self.entities.slots().max(entity.slot() as usize + 1), 0),
        }
        self.restore_entity(entity);
    }

    fn evict(&mut self, entity: Entity, published: &mut Published) {
        self.take_all(entity, |output, value| {
            published.changes[output as usize].removed.push(entity, value);
            published.changed.insert(output);
        });
        self.remove_entity(entity);
        published.destroyed.push(entity);
    }

    fn write_values(&mut self, output: u32, values: &mut Rows<Entity>, published: &mut Published) {
        let changes = &mut published.changes[output as usize];
        values.drain(|entity, value| match self.stores[output as usize].table.get(entity.slot()) {
            // No mutation, but the value is still stored, since a field's own `Eq` may overlook a difference.
            Some(previous) if previous.is_identical(value.borrow()) => _ = self.put(output, entity, value),
            Some(_) => changes.updated.push(entity, value),
            None => {
                self.put(output, entity, value);
                changes.created.push(entity);
            }
        });
        self.exchange(output, &mut changes.updated, 0);
        if changes.len() > 0 {
            published.changed.insert(output);
        }
    }
}
