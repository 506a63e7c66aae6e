//! Stores facts of any type for a later tick, and the values of queued overwrites.

use crate::{
    Schema,
    base::clone_fields,
    storage::{Borrowed, Owned, Table},
};

#[derive(Default)]
pub(crate) struct DeferredFacts {
    /// By the type's number among all of the schema's types. A bin is created when its first value is stored.
    bins: Vec<Option<Box<Bin>>>,
}

struct Bin {
    values: Table,
    /// The keys below `values.len() + free.len()` that are not in use.
    free: Vec<u32>,
}

clone_fields!([] Bin: values, free);

/// Where a fact is among the deferred facts.
#[derive(Clone, Copy)]
pub(crate) struct DeferredKey {
    pub fact: u32,
    key: u32,
}

impl Clone for DeferredFacts {
    fn clone(&self) -> Self {
        Self { bins: self.bins.clone() }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if self.bins.len() < source.bins.len() {
            self.bins.resize_with(source.bins.len(), || None);
        }
        for (number, ours) in self.bins.iter_mut().enumerate() {
            match (source.bins.get(number), ours) {
                (Some(theirs @ Some(_)), ours) => ours.clone_from(theirs),
                (_, Some(ours)) => {
                    ours.values.clear();
                    ours.free.clear();
                }
                (_, None) => {}
            }
        }
    }
}

impl DeferredFacts {
    pub fn put(&mut self, schema: &Schema, fact: usize, value: Owned<'_>) -> DeferredKey {
        if self.bins.len() <= fact {
            self.bins.resize_with(fact + 1, || None);
        }
        let shape = &schema.types[fact].info.shape;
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
