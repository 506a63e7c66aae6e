//! Makes one world a copy of another, reusing its memory.

use super::{Store, World};

impl World {
    /// Both worlds must have the same schema. The copy has no journal to go back through, and is not recorded.
    pub fn copy_from(&mut self, source: &Self) {
        // Without `..`, so that a new field cannot be forgotten.
        let Self {
            schema: _,
            entities,
            living,
            stores,
            has_unique_index: _,
            resources,
            tick,
            seed,
            timers,
            reads,
            watch,
            panics: _,
            births,
            newborn,
            given,
            holdings,
            relevances,
            relevance_output: _,
        } = source;
        self.watch.follow_copy_of(watch);
        self.entities.clone_from(entities);
        self.living.copy_from(living);
        self.stores.iter_mut().zip(stores).for_each(|(ours, theirs)| ours.copy_from(theirs));
        self.resources.copy_from(resources);
        (self.tick, self.seed) = (*tick, *seed);
        self.timers.clone_from(timers);
        self.reads.clone_from(reads);
        self.births.clone_from(births);
        self.newborn.clone_from(newborn);
        self.given.clone_from(given);
        self.holdings.clone_from(holdings);
        self.relevances.clone_from(relevances);
    }
}

impl Store {
    #[inline]
    fn copy_from(&mut self, Self { table, indexes, holders, unpublished }: &Self) {
        self.table.clone_from(table);
        self.indexes.iter_mut().zip(indexes).for_each(|(ours, theirs)| ours.copy_from(theirs));
        self.holders.copy_from(holders);
        self.unpublished.clear();
        if !unpublished.is_empty() {
            self.unpublished.extend(unpublished);
        }
    }
}
