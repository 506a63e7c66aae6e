//! Puts a modifier's results in place of the facts that it got.
//!
//! A modified fact keeps its stamp, and so its place among the other facts. If its earlier value may still be needed,
//! that value is kept in [`Originals`].

use hashbrown::HashMap;

use super::{Archive, FactStore};
use crate::{
    base::Stamp,
    storage::{Borrowed, Rows},
};

/// The two extra lists of a fact that has modifiers. One modifier uses them at a time.
#[derive(Clone, Copy)]
pub(crate) struct ModifierLists {
    /// The values that the modifier returns. Each stamp's `root` holds the row to replace.
    pub results: u32,
    /// The facts that the modifier emits of the type that it modifies.
    pub emitted: u32,
}

/// Earlier values of facts, oldest first. They are kept for roots, which a retry needs, for the facts of a cycle, which
/// later rounds are compared with, and for all facts in a traced tick.
#[derive(Default)]
pub(crate) struct Originals {
    by_fact: HashMap<u32, Rows<Stamp>>,
    is_used: bool,
    /// Only in a traced tick.
    pub log: Vec<Modification>,
}

/// A modifier's call has returned a value.
#[derive(Clone, Copy)]
pub(crate) struct Modification {
    pub stamp: Stamp,
    pub rule: u32,
    /// The row of the value that the modifier was given, among the [`Originals`] of its fact.
    pub before: u32,
}

impl Originals {
    pub fn get(&self, fact: u32) -> Option<&Rows<Stamp>> {
        self.by_fact.get(&fact)
    }

    pub(super) fn get_mut(&mut self, fact: u32) -> Option<&mut Rows<Stamp>> {
        self.by_fact.get_mut(&fact)
    }

    pub(super) fn rows_like(&mut self, fact: u32, rows: &Rows<Stamp>) -> &mut Rows<Stamp> {
        self.is_used = true;
        self.by_fact.entry(fact).or_insert_with(|| Rows::new(rows.shape()))
    }

    /// By root, the value that each modified root was queued with.
    pub fn of_roots(&self) -> HashMap<u32, Borrowed<'_>> {
        let mut values = HashMap::new();
        for (stamp, value) in self.by_fact.values().flat_map(Rows::iter).filter(|(stamp, _)| stamp.is_root()) {
            values.entry(stamp.root).or_insert(value);
        }
        values
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if self.is_used {
            self.by_fact.values_mut().for_each(Rows::clear);
            self.log.clear();
            self.is_used = false;
        }
    }
}

/// Puts the values that the modifier `rule` has returned into the rows of `fact`.
#[inline]
pub(crate) fn apply_results(store: &mut FactStore, fact: u32, lists: ModifierLists, rule: u32) {
    let FactStore { lists: all, archive: Archive { originals, .. }, is_traced, .. } = store;
    let [rows, results] = all.pair_mut([fact, lists.results]);
    results.drain(|Stamp { root: row, .. }, mut value| {
        rows.exchange(row as usize, &mut value);
        let stamp = rows.head(row as usize);
        if *is_traced || stamp.is_root() {
            let kept = originals.rows_like(fact, rows);
            let before = kept.len() as u32;
            kept.push(stamp, value);
            originals.log.extend(is_traced.then_some(Modification { stamp, rule, before }));
        }
    });
}
