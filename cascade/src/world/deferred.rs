//! Stores facts of any type for a later tick, and the values of queued overwrites.

use crate::{
    Schema,
    base::clone_fields,
    storage::{Borrowed, Owned, Table},
};

#[derive(Default)]
pub(crate) struct DeferredFacts {
    /// By the type's number among all of the schema's types. A pool is created when its first value is stored.
    pools: Vec<Option<Box<Pool>>>,
}

struct Pool {
    values: Table,
    /// The keys below `values.len() + free.len()` that are not in use.
    free: Vec<u32>,
}

clone_fields!([] Pool: values, free);

/// Where a fact is among the deferred facts.
#[derive(Clone, Copy)]
pub(crate) struct DeferredKey {
    pub fact: u32,
    key: u32,
}

impl Clone for DeferredFacts {
    fn clone(&self) -> Self {
        Self { pools: self.pools.clone() }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if self.pools.len() < source.pools.len() {
            self.pools.resize_with(source.pools.len(), || None);
        }
        for (number, ours) in self.pools.iter_mut().enumerate() {
            match (source.pools.get(number), ours) {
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
        if self.pools.len() <= fact {
            self.pools.resize_with(fact + 1, || None);
        }
        let shape = &schema.types[fact].info.shape;
        let pool =
            self.pools[fact].get_or_insert_with(|| Box::new(Pool { values: Table::new(shape), free: Vec::new() }));
        let key = pool.free.pop().unwrap_or(pool.values.len() as u32);
        pool.values.insert(key, value);
        DeferredKey { fact: fact as u32, key }
    }

    pub fn get(&self, stored: DeferredKey) -> Borrowed<'_> {
        let pool = self.pools[stored.fact as usize].as_ref();
        pool.and_then(|pool| pool.values.get(stored.key)).expect("a key is used once")
    }

    pub fn take(&mut self, stored: DeferredKey) -> Owned<'_> {
        let value = self.pools[stored.fact as usize].as_mut().and_then(|pool| {
            pool.free.push(stored.key);
            pool.values.remove(stored.key)
        });
        value.expect("a key is used once")
    }
}
