//! Keeps the host's overwrites until their tick commits.

use super::{Queue, Waiting};
use crate::{
    Entity, Schema,
    base::Stamp,
    storage::{Borrowed, Owned},
};

impl Queue {
    /// Queues an overwrite for which there is [room](Self::has_room_for), or parks it for the tick after the sealed one.
    pub fn push_overwrite(&mut self, schema: &Schema, output: u32, entity: Entity, value: Owned<'_>) {
        let stored = self.deferred.put(schema, schema.fact_count + output as usize, value);
        if self.is_sealed {
            self.parked.push(Waiting { entity, stored });
        } else {
            self.overwrites.push(Waiting { entity, stored });
            self.measure_room();
        }
    }

    /// Whether an overwrite of the entity's output is queued or parked.
    pub fn will_overwrite(&self, schema: &Schema, output: u32, entity: Entity) -> bool {
        let mut newest_first = self.overwrites.iter().chain(&self.parked).rev();
        newest_first.any(|input| (input.stored.fact, input.entity) == (schema.fact_count as u32 + output, entity))
    }

    /// How many overwrites the coming or running tick has.
    #[inline]
    pub fn overwrite_count(&self) -> usize {
        self.overwrites.len()
    }

    /// The output, entity and value of one of those. The oldest is at position 0.
    pub fn overwrite(&self, schema: &Schema, position: usize) -> (u32, Entity, Borrowed<'_>) {
        let Waiting { entity, stored } = self.overwrites[position];
        (stored.fact - schema.fact_count as u32, entity, self.deferred.get(stored))
    }

    /// Takes out the overwrites whose roots are blamed, and gives each to `take` with its output.
    pub fn hand_back_overwrites(
        &mut self,
        schema: &Schema,
        is_blamed: impl Fn(Stamp) -> bool,
        mut take: impl FnMut(Stamp, u32, Owned<'_>),
    ) {
        let mut position = 0;
        self.overwrites.retain(|&Waiting { entity, stored }| {
            let root = Stamp::of_overwrite(entity, position);
            position += 1;
            if is_blamed(root) {
                take(root, stored.fact - schema.fact_count as u32, self.deferred.take(stored));
            }
            !is_blamed(root)
        });
    }

    #[inline(never)]
    pub(super) fn drop_overwrites(&mut self) {
        self.overwrites.drain(..).for_each(|overwrite| drop(self.deferred.take(overwrite.stored)));
    }
}
