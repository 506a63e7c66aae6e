//! The facts that rules can no longer see, but that the tick may still need.

use super::Originals;
use crate::{
    Schema,
    base::{NumberSet, Stamp},
    storage::Rows,
};

/// Keeps the roots, for a retry, and in a traced tick every fact.
pub(crate) struct Archive {
    /// By fact, in no order.
    pub(super) rows: Vec<Rows<Stamp>>,
    present: NumberSet,
    /// Only in a traced tick, in the order in which they were dropped.
    pub dropped: Vec<Dropped>,
    pub originals: Originals,
}

#[derive(Clone, Copy)]
pub(crate) struct Dropped {
    pub stamp: Stamp,
    pub fate: Fate,
}

/// Why a fact did not count.
#[derive(Clone, Copy)]
pub(crate) enum Fate {
    /// It gave way to this equal one.
    Duplicate(Stamp),
    Rejected,
    /// By the rule with this number.
    Vetoed(u32),
}

impl Archive {
    pub fn new(schema: &Schema) -> Self {
        let rows = schema.facts().iter().map(|fact| Rows::new(&fact.info.shape)).collect();
        Self { rows, present: NumberSet::new(schema.fact_count), dropped: Vec::new(), originals: Originals::default() }
    }

    #[inline]
    pub fn rows(&self, fact: u32) -> &Rows<Stamp> {
        &self.rows[fact as usize]
    }

    #[inline]
    pub fn rows_mut(&mut self, fact: u32) -> &mut Rows<Stamp> {
        self.present.insert(fact);
        &mut self.rows[fact as usize]
    }

    /// The facts that may have rows.
    pub fn facts(&self) -> impl Iterator<Item = u32> {
        self.present.iter()
    }

    /// Gives the roots that modifiers have changed the values that they were queued with.
    pub fn restore_roots(&mut self) {
        let originals = self.originals.of_roots();
        for fact in self.present.iter().filter(|&fact| self.originals.get(fact).is_some()) {
            let rows = &mut self.rows[fact as usize];
            let mut restored = Rows::new(rows.shape());
            rows.drain(|stamp, value| match originals.get(&stamp.root).filter(|_| stamp.is_root()) {
                Some(&original) => restored.push_clone(stamp, original),
                None => restored.push(stamp, value),
            });
            rows.append(&mut restored);
        }
    }

    /// Passes the rows of each fact to `take`, and drops what it leaves.
    #[inline]
    pub fn drain(&mut self, mut take: impl FnMut(u32, &mut Rows<Stamp>)) {
        self.present.drain(|fact| {
            take(fact, &mut self.rows[fact as usize]);
            self.rows[fact as usize].clear();
        });
        self.dropped.clear();
        self.originals.clear();
    }

    #[inline]
    pub fn clear(&mut self) {
        self.drain(|_, _| {});
    }
}
