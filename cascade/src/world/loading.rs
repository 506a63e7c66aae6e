//! Puts a new world's counters where a save had them.

use std::mem;

use super::{Entities, World};
use crate::Entity;

impl World {
    /// The slots that have run out of generations.
    pub fn retired_slots(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.entities.generations).filter(|&(_, &generation)| generation == 0).map(|(slot, _)| slot)
    }

    /// Gives a new world its entities, and the handles that its free slots will give.
    ///
    /// The lists must name each slot once. So their length bounds what is allocated.
    pub fn set_slots(&mut self, living: &[Entity], free: &[Entity], retired: &[u32]) -> Result<(), String> {
        let count = living.len() + free.len() + retired.len();
        let mut is_named = vec![false; count];
        for slot in living.iter().chain(free).map(|entity| entity.slot()).chain(retired.iter().copied()) {
            match is_named.get_mut(slot as usize).map(|is_named| mem::replace(is_named, true)) {
                Some(false) => {}
                Some(true) => return Err(format!("slot {slot} is listed twice in `entities`, `free` and `retired`")),
                None => return Err(format!("a slot below {slot} is not in `entities`, `free` or `retired`")),
            }
        }
        if !living.contains(&Entity::GLOBAL) {
            return Err(format!("`entities` lacks {}", Entity::GLOBAL));
        }
        if let Some(unused) = free.iter().find(|next| next.generation() == 1) {
            return Err(format!("{unused} is in `free`, but a freed slot gives a later handle, such as {unused}v1"));
        }

        self.entities = Entities::new();
        (self.entities.generations, self.entities.alive) = (vec![0; count], living.len() as u32);
        for &entity in living {
            self.entities.generations[entity.slot() as usize] = entity.generation();
            if entity != Entity::GLOBAL {
                self.living.insert(entity.slot(), true);
            }
        }
        free.iter().for_each(|next| self.entities.release(next.slot(), next.generation() - 1));
        Ok(())
    }

    /// Sets how many timers of `fact` have been set, and tells whether that was not known before.
    pub fn set_timer_count(&mut self, fact: u32, count: u64) -> bool {
        self.timers.counts.insert(fact, count).is_none()
    }

    /// Sets how many timers have been set in all.
    pub fn set_timer_sequence(&mut self, sequence: u64) {
        self.timers.sequence = sequence;
    }
}
