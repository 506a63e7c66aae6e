//! Copies one queue to another.

use super::Queue;
use crate::{Schema, facts::FactStore};

impl Queue {
    /// Makes an empty queue a copy of `source`, each with the lists of its engine. A tick that has begun
    /// is still sealed in the copy, and starts again from its roots.
    #[inline]
    pub fn copy_from(&mut self, facts: &mut FactStore, schema: &Schema, source: &Self, source_facts: &FactStore) {
        // Without `..`, so that a new field cannot be forgotten.
        let &Self {
            inputs,
            timers,
            reactions_queued,
            handed_back,
            room: _,
            is_sealed,
            limit: _,
            is_guarded: _,
            reactions: _,
            ref deferred,
            ref overwrites,
            ref parked,
            ref backlog,
            moving: _,
            places: _,
        } = source;
        if source.has_deferred() {
            self.deferred.clone_from(deferred);
            self.overwrites.clone_from(overwrites);
            self.parked.clone_from(parked);
            self.backlog.clone_from(backlog);
        }
        (self.inputs, self.timers, self.reactions_queued, self.handed_back) =
            (inputs, timers, reactions_queued, handed_back);
        (self.is_sealed, self.is_guarded, self.room) = (is_sealed, false, 0);
        if is_sealed {
            return self.copy_roots(facts, schema, source_facts);
        }
        self.measure_room();
        for &fact in &source_facts.waiting {
            let rows = facts.inbox(fact);
            source_facts.lists.get(fact).iter().for_each(|(stamp, value)| rows.push_clone(stamp, value));
        }
    }

    #[cold]
    fn copy_roots(&self, facts: &mut FactStore, schema: &Schema, source: &FactStore) {
        let mut roots = Vec::from_iter(source.all_roots(schema));
        roots.sort_unstable_by_key(|&(stamp, ..)| self.arrival(stamp));
        roots.into_iter().for_each(|(stamp, fact, value)| facts.inbox(fact).push_clone(stamp, value));
    }
}
