//! Keeps facts of any type for a later tick.

use crate::{
    Schema,
    storage::{Borrowed, Owned, Table},
};

#[derive(Default)]
pub(crate) struct DeferredFacts {
    /// By fact. A type gets its bin when it first has to wait.
    bins: Vec<Option<Box<Bin>>>,
}

struct Bin {
    values: Table,
    /// The keys below `values.len() + free.len()` that are not in use.
    free: Vec<u32>,
}

/// Where a fact is among the deferred facts.
#[derive(Clone, Copy)]
pub(crate) struct DeferredKey {
    pub fact: u32,
    key: u32,
}

impl DeferredFacts {
    pub fn put(&mut self, schema: &Schema, fact: usize, value: Owned<'_>) -> DeferredKey {
        self.bins.resize_with(schema.fact_count, || None);
        let shape = &schema.facts()[fact].info.shape;
        let bin = self.bins[fact].get_or_insert_with(|| Box::new(Bin { values: Table::new(shape), free: Vec::new() }));
        let key = bin.free.pop().unwrap_or(bin.values.len() as u32);
        bin.values.insert(key, value);
        DeferredKey { fact: fact as u32, key }
    }

    pub fn get(&self, stored: DeferredKey) -> Borrowed<'_> {
        let bin = self.bins[stored.fact as usize].as_ref();
        bin.and_then(|bin| bin.values.get(stored.key)).expect("a key is used once")
    }

    pub fn take(&mut self, stored: DeferredKey) -> Owned<'_> {
        let value = self.bins[stored.fact as usize].as_mut().and_then(|bin| {
            bin.free.push(stored.key);
            bin.values.remove(stored.key)
        });
        value.expect("a key is used once")
    }
}
