//! Hands out entity handles.

use crate::{Entity, base::clone_fields};

/// The slots and their generations. The slot that was freed last is reused first.
pub(crate) struct Entities {
    /// Odd while the slot is in use.
    pub(super) generations: Vec<u32>,
    /// The handles that the free slots will give.
    free: Vec<Entity>,
    /// For a free slot, its position in `free`.
    positions: Vec<u32>,
    pub(super) alive: u32,
}

clone_fields!([] Entities: generations, free, positions, alive);

impl Entities {
    pub fn new() -> Self {
        Self { generations: Vec::new(), free: Vec::new(), positions: Vec::new(), alive: 0 }
    }

    /// How many are alive, not counting [`Entity::GLOBAL`].
    #[inline]
    pub fn len(&self) -> usize {
        self.alive as usize - 1
    }

    /// One more than the greatest slot so far.
    #[inline]
    pub fn slots(&self) -> usize {
        self.generations.len()
    }

    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.liveness()(entity)
    }

    /// `is_alive`, in a form that a loop can keep in registers.
    #[inline]
    pub fn liveness(&self) -> impl Fn(Entity) -> bool + Copy {
        let generations = self.generations.as_slice();
        move |entity| generations.get(entity.slot() as usize) == Some(&entity.generation())
    }

    /// The entity in a slot that is in use.
    #[inline]
    pub fn in_slot(&self, slot: u32) -> Entity {
        self.in_slots()(slot)
    }

    /// `in_slot`, in a form that a loop can keep in registers.
    #[inline]
    pub fn in_slots(&self) -> impl Fn(u32) -> Entity + Copy {
        let generations = self.generations.as_slice();
        move |slot| Entity::new(slot, generations[slot as usize])
    }

    /// The entity in `slot`, or `None` if the slot is not in use.
    #[cfg(feature = "remote")]
    #[inline]
    pub fn occupant(&self, slot: u32) -> Option<Entity> {
        let generation = self.generations.get(slot as usize).filter(|&generation| generation % 2 == 1)?;
        Some(Entity::new(slot, *generation))
    }

    /// The generations of the slots from `first` on.
    #[inline]
    pub fn generations_from(&self, first: u32) -> &[u32] {
        &self.generations[first as usize..]
    }

    /// The handle that `spawn` will return after `earlier` other calls. A running step only counts its spawns, so
    /// that a step that fails has nothing to undo.
    #[inline]
    pub fn upcoming(&self, earlier: usize) -> Entity {
        match earlier.checked_sub(self.free.len()) {
            Some(beyond) => Entity::new((self.slots() + beyond) as u32, 1),
            None => self.free[self.free.len() - 1 - earlier],
        }
    }

    /// Whether one of the next `count` calls of `spawn` will return `entity`.
    pub fn is_upcoming(&self, entity: Entity, count: usize) -> bool {
        let earlier = match (entity.slot() as usize).checked_sub(self.slots()) {
            Some(beyond) => Some(self.free.len() + beyond),
            None => (self.positions.get(entity.slot() as usize))
                .and_then(|&position| self.free.len().checked_sub(position as usize + 1)),
        };
        earlier.is_some_and(|earlier| earlier < count && self.upcoming(earlier) == entity)
    }

    #[inline]
    pub fn spawn(&mut self) -> Entity {
        let entity = self.upcoming(0);
        match self.free.pop() {
            Some(_) => self.generations[entity.slot() as usize] = entity.generation(),
            None => self.generations.push(1),
        }
        self.alive += 1;
        entity
    }

    /// The handle that each free slot will give. The last is given first.
    pub fn free(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.free.iter().copied()
    }

    /// Undoes the last `spawn`.
    pub fn unspawn(&mut self, entity: Entity) {
        self.alive -= 1;
        if entity.generation() == 1 {
            self.generations.pop();
        } else {
            self.release(entity.slot(), entity.generation() - 1);
        }
    }

    /// Makes the handle dead. Its slot is not used again until it is [freed](Self::free_slot).
    #[inline]
    pub fn kill(&mut self, entity: Entity) {
        self.alive -= 1;
        self.generations[entity.slot() as usize] = entity.generation().wrapping_add(1);
    }

    /// Undoes `kill`.
    pub fn revive(&mut self, entity: Entity) {
        self.alive += 1;
        self.generations[entity.slot() as usize] = entity.generation();
    }

    #[inline]
    pub fn free_slot(&mut self, dead: Entity) {
        self.release(dead.slot(), dead.generation().wrapping_add(1));
    }

    /// Undoes the last `free_slot`.
    pub fn reclaim_slot(&mut self, dead: Entity) {
        if self.generations[dead.slot() as usize] != 0 {
            self.free.pop();
        }
    }

    #[inline]
    pub(super) fn release(&mut self, slot: u32, generation: u32) {
        self.generations[slot as usize] = generation;
        // A slot that has run out of generations is retired, since reusing it would revive an old handle.
        if generation != 0 {
            if self.positions.len() <= slot as usize {
                self.positions.resize(self.generations.len(), 0);
            }
            self.positions[slot as usize] = self.free.len() as u32;
            self.free.push(Entity::new(slot, generation + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Through the public API this would take two billion ticks.
    #[test]
    fn a_slot_whose_generation_is_at_its_maximum_is_retired() {
        let mut entities = Entities::new();
        let first = entities.spawn();
        entities.generations[0] = u32::MAX;
        let last = entities.in_slot(0);

        entities.kill(last);
        entities.free_slot(last);
        assert!(!entities.is_upcoming(first, 10));
        let next = entities.spawn();

        assert_ne!(next.slot(), last.slot());
        assert!(entities.is_alive(next) && !entities.is_alive(first) && !entities.is_alive(last));
    }
}
