//! Orders the triggers of an output's committers, so that each entity gets its own triggers oldest first.
//!
//! Rows come in a few long *stretches* that are in order, one for each rule that has emitted some. Merging stretches
//! row by row would cut them into runs of two or three calls. But order matters only for the *contested* rows, whose
//! entity has rows in another stretch too. So only those are merged, and the other rows go along with their stretch.

use std::ops::Range;

use crate::{
    base::{Cells, Order, ScratchMap, Sorter, Stamp, is_present},
    engine::Rule,
    facts::FactStore,
};

/// Roots whose numbers differ by a multiple of this count as one, which only costs a needless merge.
const MOST_ROOTS: usize = 1 << 20;

/// Consecutive rows of a fact, each of which is one call. `rule` is the rule's offset among its siblings.
#[derive(Clone)]
pub(super) struct Run {
    pub rule: u32,
    pub fact: u32,
    pub rows: Range<u32>,
}

/// Only scratch space.
#[derive(Default)]
pub(super) struct Merger {
    stretches: Vec<Run>,
    entities: Claims,
    roots: Claims,
    contested: Vec<Contested>,
    sorter: Sorter<Contested>,
}

#[derive(Clone, Copy)]
struct Contested {
    order: Order,
    stretch: u32,
    row: u32,
}

impl Merger {
    /// Cuts and reorders the runs. The slots of all their entities are below `slots`.
    pub fn merge(&mut self, runs: &mut Vec<Run>, facts: &FactStore, rules: &[Rule], slots: usize) {
        self.cut_into_stretches(runs, facts);
        if self.stretches.len() <= 1 {
            return;
        }
        self.find_contested(runs, facts, rules, slots);
        self.sorter.sort(&mut self.contested, |contested| contested.order.0);
        runs.clear();
        for Contested { stretch, row, .. } in self.contested.drain(..) {
            let stretch = &mut self.stretches[stretch as usize];
            append(runs, Run { rows: stretch.rows.start..row + 1, ..*stretch });
            stretch.rows.start = row + 1;
        }
        self.stretches.drain(..).filter(|rest| !rest.rows.is_empty()).for_each(|rest| append(runs, rest));
    }

    fn cut_into_stretches(&mut self, runs: &[Run], facts: &FactStore) {
        self.stretches.clear();
        for run in runs {
            let (mut start, mut last) = (run.rows.start, Order::default());
            for (row, stamp) in rows_of(run, facts) {
                if stamp.order() < last {
                    self.stretches.push(Run { rows: start..row, ..*run });
                    start = row;
                }
                last = stamp.order();
            }
            self.stretches.push(Run { rows: start..run.rows.end, ..*run });
        }
    }

    fn find_contested(&mut self, runs: &[Run], facts: &FactStore, rules: &[Rule], slots: usize) {
        let Self { stretches, entities, roots, contested, .. } = self;
        let root_keys = (8 * runs.iter().map(|run| run.rows.len()).sum::<usize>()).next_power_of_two().min(MOST_ROOTS);
        let slot = |stamp: Stamp| stamp.entity.slot();
        let root = |stamp: Stamp| (stamp.root_number() & (root_keys - 1)) as u32;

        let is_reordered = entities.claim_all(stretches, (facts, rules), slots, slot) || runs.len() > 1;
        // One root's facts are ordered as they were emitted, so calls that emit must keep their order across entities.
        let emits = runs.iter().any(|run| !rules[run.rule as usize].needs.written_lists.is_empty());
        let has_shared_roots = is_reordered && emits && roots.claim_all(stretches, (facts, rules), root_keys, root);
        for (stretch, run) in (0..).zip(&*stretches).filter(|_| is_reordered) {
            for (row, stamp) in rows_of(run, facts) {
                if (entities.is_shared(slot(stamp)) || has_shared_roots && roots.is_shared(root(stamp)))
                    && rules[run.rule as usize].takes(facts, row)
                {
                    contested.push(Contested { order: stamp.order(), stretch, row });
                }
            }
        }
    }
}

/// Finds the keys, such as slots or roots, that occur in the calls of more than one stretch.
#[derive(Default)]
struct Claims {
    /// By key, the number of the only stretch that has it, counted from 1, or else [`SHARED`].
    owners: ScratchMap,
    stretches: u32,
}

const SHARED: u32 = 0;

impl Claims {
    /// Starts anew with the calls of `stretches`, whose keys are below `keys`. Tells whether any key is shared.
    fn claim_all(
        &mut self,
        stretches: &[Run],
        (facts, rules): (&FactStore, &[Rule]),
        keys: usize,
        key: impl Fn(Stamp) -> u32,
    ) -> bool {
        self.owners.clear(self.stretches + 1);
        self.stretches = stretches.len() as u32;
        self.owners.reserve(keys, usize::MAX);
        let (mut owners, mut is_any_shared) = (self.owners.array(keys).expect("it has room"), false);
        for (number, run) in (1..).zip(stretches) {
            let rule = &rules[run.rule as usize];
            for (_, stamp) in rows_of(run, facts).filter(|&(row, _)| rule.takes(facts, row)) {
                owners.update(key(stamp), |owner| {
                    let is_shared = is_present(owner) && owner != number;
                    is_any_shared |= is_shared;
                    if is_shared { SHARED } else { number }
                });
            }
        }
        is_any_shared
    }

    #[inline]
    fn is_shared(&self, key: u32) -> bool {
        self.owners.get(key) == SHARED
    }
}

#[inline]
fn rows_of(run: &Run, facts: &FactStore) -> impl Iterator<Item = (u32, Stamp)> {
    let stamps = facts.lists.get(run.fact).heads().take(run.rows.end as usize).skip(run.rows.start as usize);
    (run.rows.start..).zip(stamps.iter())
}

/// Adds `next` to `runs`, or extends the last run if `next` continues it.
fn append(runs: &mut Vec<Run>, next: Run) {
    match runs.last_mut() {
        Some(last) if last.rule == next.rule && last.rows.end == next.rows.start => last.rows.end = next.rows.end,
        _ => runs.push(next),
    }
}
