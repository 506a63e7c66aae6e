//! Keeps facts of any type for a later tick.

use crate::{
    Schema,
    storage::{Borrowed, Owned, Table},
};

#[derive(Default)]
pub(crate) struct Shelf {
    /// By fact. A type gets its bin when it first has to wait.
    bins: Vec<Option<Box<Bin>>>,
}

struct Bin {
    values: Table,
    /// The keys below `values.len() + free.len()` that are not in use.
    free: Vec<u32>,
}

/// Where a fact is on the shelf.
#[derive(Clone, Copy)]
pub(crate) struct Ticket {
    pub fact: u32,
    key: u32,
}

impl Shelf {
    pub fn put(&mut self, schema: &Schema, fact: usize, value: Owned<'_>) -> Ticket {
        self.bins.resize_with(schema.fact_count, || None);
        let shape = &schema.facts()[fact].info.shape;
        let bin = self.bins[fact].get_or_insert_with(|| Box::new(Bin { values: Table::new(shape), free: Vec::new() }));
        let key = bin.free.pop().unwrap_or(bin.values.len() as u32);
        bin.values.insert(key, value);
        Ticket { fact: fact as u32, key }
    }

    pub fn get(&self, ticket: Ticket) -> Borrowed<'_> {
        let bin = self.bins[ticket.fact as usize].as_ref();
        bin.and_then(|bin| bin.values.get(ticket.key)).expect("a ticket is used once")
    }

    pub fn take(&mut self, ticket: Ticket) -> Owned<'_> {
        let value = self.bins[ticket.fact as usize].as_mut().and_then(|bin| {
            bin.free.push(ticket.key);
            bin.values.remove(ticket.key)
        });
        value.expect("a ticket is used once")
    }
}
