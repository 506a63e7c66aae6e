//! Copies one queue to another.

use super::Queue;
use crate::{Schema, facts::FactStore, storage::Stacks};

impl Queue {
    /// Makes an empty queue a copy of `source`. `facts` and `source_facts` hold the two queues' lists. A tick that has
    /// begun is still sealed in the copy, and starts again from its roots.
    #[inline]
    pub fn copy_from(&mut self, facts: &mut FactStore, schema: &Schema, source: &Self, source_facts: &FactStore) {
        // Without `..`, so that a new field cannot be forgotten.
        let &Self {
            ref roots,
            room: _,
            is_sealed,
            limit: _,
            is_guarded: _,
            reactions: _,
            frame,
            budget,
            ref parked,
            ref backlog,
            moving: _,
            places: _,
        } = source;
        (self.is_sealed, self.is_guarded, self.room, self.frame, self.budget) = (is_sealed, false, 0, frame, budget);
        if !source.is_idle() {
            self.roots.clone_from(roots);
        }
        if source.waiting() > 0 {
            self.parked.clone_from(parked);
            self.backlog.clone_from(backlog);
        }
        if is_sealed {
            return self.hold_copies(schema, source_facts);
        }
        self.measure_room();
        for &fact in &source_facts.waiting {
            let rows = facts.inbox(fact);
            source_facts.lists.get(fact).iter().for_each(|(stamp, value)| rows.push_clone(stamp, value));
        }
    }

    /// Holds a copy of each root that the source's try has.
    #[cold]
    fn hold_copies(&mut self, schema: &Schema, source: &FactStore) {
        self.roots.begin_holding();
        self.roots.forget_search();
        let mut clones = Stacks::default();
        for (stamp, fact, value) in source.all_roots(schema) {
            self.roots.put_back(schema, fact, stamp, clones.duplicate(fact, value));
        }
    }
}
