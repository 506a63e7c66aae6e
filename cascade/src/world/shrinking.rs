//! Frees the memory that is left over from when the world was larger.

use super::World;

impl World {
    /// Changes nothing that a rule or the host can see. Every slot stays, for its generation and its turn to be reused.
    pub fn shrink(&mut self) {
        for store in &mut self.stores {
            store.unpublished.shrink_to_fit();
            if store.table.shrink() {
                store.holders.shrink();
                let mut indexes = std::mem::take(&mut store.indexes);
                indexes.iter_mut().for_each(|index| index.rebuild(store, &self.entities));
                store.indexes = indexes;
            }
        }
        self.births.shrink_to_fit();
        self.holdings.shrink();
        self.reads.shrink(self.entities.slots());
        self.timers.shrink(&self.schema, &self.entities);
        self.watch.journal.shrink();
    }
}
