//! Finds the one `F` of a `&F` among an entity's rows.
//!
//! A large group is summarized once, and its summary is updated with later rows. So many calls cost no more than one.

use hashbrown::HashMap;

use crate::{
    Entity,
    facts::{FactStore, Group},
};

/// A group of up to this many rows is summarized again for each call.
const FEW: u32 = 8;

/// The summaries of one try.
#[derive(Default)]
pub(super) struct Singles {
    /// By view, how many rows the summaries have taken in.
    followed: HashMap<View, u32>,
    summaries: HashMap<(View, Entity), Summary>,
}

/// Some rows of a fact, and which of them count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct View {
    fact: u32,
    /// The version of the fact's groups.
    version: u32,
    /// In a later pass of a cycle, only an entity's newest pass counts.
    is_by_pass: bool,
}

/// Summarizes the rows of one entity that count.
#[derive(Clone, Copy)]
struct Summary {
    /// The first row of the pass that those rows belong to.
    start: u32,
    oldest: u32,
    newest: u32,
    /// The oldest row whose value differs from that of `oldest`.
    rival: Option<u32>,
}

impl Singles {
    #[inline]
    pub fn clear(&mut self) {
        if !self.followed.is_empty() {
            self.followed.clear();
            self.summaries.clear();
        }
    }

    /// The newest row that counts, and the oldest row whose value differs from it, if any.
    pub fn choose(&mut self, facts: &FactStore, fact: u32, group: Group) -> (u32, Option<u32>) {
        let groups = facts.column(fact).groups();
        let view = View { fact, version: groups.version, is_by_pass: !facts.index.pass.is_first() };
        let sum_up = || {
            let later = group.members(groups.links()).skip(1);
            later.fold(view.summary_of(facts, group.first), |summary, row| view.add(facts, summary, row))
        };
        let Summary { oldest, newest, rival, .. } = if group.len <= FEW {
            sum_up()
        } else {
            for row in self.followed.insert(view, groups.len()).unwrap_or(groups.len())..groups.len() {
                if let Some(summary) = self.summaries.get_mut(&(view, facts.stamp(fact, row).entity)) {
                    *summary = view.add(facts, *summary, row);
                }
            }
            *self.summaries.entry((view, facts.stamp(fact, group.last).entity)).or_insert_with(sum_up)
        };
        (newest, rival.map(|rival| if view.are_same(facts, oldest, newest) { rival } else { oldest }))
    }
}

impl View {
    fn summary_of(self, facts: &FactStore, row: u32) -> Summary {
        let start = if self.is_by_pass { facts.column(self.fact).start_of_pass_of(row) } else { 0 };
        Summary { start, oldest: row, newest: row, rival: None }
    }

    fn are_same(self, facts: &FactStore, a: u32, b: u32) -> bool {
        let rows = facts.lists.get(self.fact);
        rows.value(a as usize).same(rows.value(b as usize))
    }

    /// Adds `row` to `summary`. Rows may come in any order.
    fn add(self, facts: &FactStore, mut summary: Summary, row: u32) -> Summary {
        let alone = self.summary_of(facts, row);
        if alone.start != summary.start {
            return if alone.start > summary.start { alone } else { summary };
        }
        let is_older_than = |other: u32| facts.stamp(self.fact, row).order() < facts.stamp(self.fact, other).order();
        let differs = !self.are_same(facts, row, summary.oldest);
        if is_older_than(summary.oldest) {
            summary.rival = if differs { Some(summary.oldest) } else { summary.rival };
            summary.oldest = row;
        } else if differs && summary.rival.is_none_or(is_older_than) {
            summary.rival = Some(row);
        }
        if !is_older_than(summary.newest) {
            summary.newest = row;
        }
        summary
    }
}
