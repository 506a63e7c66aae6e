//! The facts that rules can no longer see, but that the tick may still need.

use hashbrown::HashMap;

use super::Originals;
use crate::{
    Schema,
    base::{NumberSet, Stamp},
    storage::Rows,
};

/// Keeps the root facts, which a retry needs. In a traced tick it keeps every fact.
pub(crate) struct Archive {
    /// The archived rows, indexed by fact. Each fact's rows are in no order.
    pub(super) rows: Vec<Rows<Stamp>>,
    present: NumberSet,
    /// The facts that did not count, in the order in which they were dropped. Filled only in a traced tick.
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
    /// The fact collapsed into the equal fact that has this stamp.
    Duplicate(Stamp),
    Rejected,
    /// The rule with this number dropped the fact.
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

    /// Gives each root that a modifier has changed the value that it was queued with. Uses up the originals.
    pub fn restore_roots(&mut self) {
        for fact in self.present.iter() {
            let (rows, Some(originals)) = (&mut self.rows[fact as usize], self.originals.get_mut(fact)) else {
                continue;
            };
            let roots = rows.heads().iter().enumerate().filter(|(_, stamp)| stamp.is_root());
            let by_root: HashMap<u32, usize> = roots.map(|(row, stamp)| (stamp.root, row)).collect();
            // A root's oldest value is popped last, so that is the value that stays.
            while let Some((stamp, mut value)) = originals.pop() {
                if let Some(&row) = by_root.get(&stamp.root).filter(|_| stamp.is_root()) {
                    rows.exchange(row, &mut value);
                }
            }
        }
    }

    /// Passes the rows of each fact to `take`.
    pub fn for_each_mut(&mut self, mut take: impl FnMut(u32, &mut Rows<Stamp>)) {
        self.present.iter().for_each(|fact| take(fact, &mut self.rows[fact as usize]));
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.present.drain(|fact| self.rows[fact as usize].clear());
        self.dropped.clear();
        self.originals.clear();
    }
}
