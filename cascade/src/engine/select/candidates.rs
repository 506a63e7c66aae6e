//! The entities for which a rule may be called, and the tests of whether the rule applies to them.
//!
//! Each test goes over all the candidates of a chunk, which lets the cache misses overlap.

use std::ops::Range;

use crate::{
    base::{NONE, is_present, ones},
    engine::schedule::Needs,
    facts::{Calls, FactStore, Subjects},
    schema::Usage,
    world::{Store, World},
};

#[derive(Default)]
pub(super) struct Candidates(Vec<Candidate>);

#[derive(Clone, Copy)]
struct Candidate {
    /// The row that the candidate comes from or, for the holder of an output, its slot.
    row: u32,
    /// The id of the candidate's entity. Set only if a test or a look-up needs it.
    id: u32,
}

/// A function that tells whether the entity with an id has a fact of this type. The fact must be grouped.
#[inline]
fn has(facts: &FactStore, fact: u32) -> impl Fn(u32) -> bool {
    let leader_of = facts.column(fact).groups().leaders();
    move |id| is_present(leader_of(id))
}

/// The entries of `types` that have any rows.
#[inline]
fn present(facts: &FactStore, types: &[u32]) -> impl Iterator<Item = u32> {
    types.iter().copied().filter(|&fact| facts.column(fact).len() > 0)
}

/// Whether the entity in `slot` has the outputs that the rule takes as `&S`.
pub(super) fn has_outputs(world: &World, needs: &Needs, slot: u32) -> bool {
    needs.holds.iter().all(|&output| has_output(world, output, slot))
}

#[inline]
pub(in crate::engine) fn has_output(world: &World, output: u32, slot: u32) -> bool {
    // Asks both: the table may be lent out, and a newborn is in the table but not among the holders.
    let Store { holders, table, .. } = &world.stores[output as usize];
    holders.all().block(slot / 64) >> (slot % 64) & 1 == 1 || table.contains(slot)
}

impl Candidates {
    #[inline]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = u32> {
        self.0.iter().map(|candidate| candidate.row)
    }

    /// Makes a candidate of each of these rows.
    pub fn set_rows(&mut self, rows: Range<u32>) {
        self.0.clear();
        self.0.extend(rows.map(|row| Candidate { row, id: 0 }));
    }

    /// Makes candidates of those `rows` of `fact` that are the newest of their entity.
    pub fn set_leaders(&mut self, facts: &FactStore, fact: u32, rows: Range<u32>) {
        let links = facts.column(fact).groups().links();
        let Some(links) = links.get(rows.start as usize..rows.end as usize) else { return self.set_rows(rows) };
        self.0.resize(links.len(), Candidate { row: 0, id: 0 });
        let (candidates, mut kept) = (&mut self.0[..], 0);
        for (row, link) in (rows.start..).zip(links) {
            candidates[kept].row = row;
            kept += usize::from(link.len > 0);
        }
        self.0.truncate(kept);
    }

    /// Gives ids to candidates that are rows of `source`. Any test or look-up of another fact needs the ids.
    pub fn identify(&mut self, facts: &FactStore, source: u32) {
        let (stamps, id_of) = (facts.lists.get(source).heads(), facts.index.ids.reader());
        self.0.iter_mut().for_each(|candidate| candidate.id = id_of(stamps.get(candidate.row as usize).entity.slot()));
    }

    /// Makes a candidate of each subject of `calls`.
    pub fn set_subjects(&mut self, facts: &FactStore, calls: &Calls) {
        let id_of = facts.index.ids.reader();
        self.0.clear();
        for &Subjects { block, slots, .. } in &calls.blocks {
            self.0.extend(ones(slots).map(|bit| block * 64 + bit).map(|row| Candidate { row, id: id_of(row) }));
        }
    }

    /// Keeps the candidates for whose row `keep` returns `true`.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(u32) -> bool) {
        self.keep(|candidate| keep(candidate.row));
    }

    /// Filters without a branch on the result of `keep`, which is unpredictable.
    #[inline]
    fn keep(&mut self, mut keep: impl FnMut(Candidate) -> bool) {
        let (candidates, mut kept) = (&mut self.0[..], 0);
        for position in 0..candidates.len() {
            let candidate = candidates[position];
            candidates[kept.min(position)] = candidate;
            kept += usize::from(keep(candidate));
        }
        self.0.truncate(kept);
    }

    /// Keeps the candidates that have no fact of these types.
    pub fn keep_without(&mut self, facts: &FactStore, types: &[u32]) {
        for has in present(facts, types).map(|fact| has(facts, fact)) {
            self.keep(|candidate| !has(candidate.id));
        }
    }

    /// Keeps the candidates that have a fact of each of the join's `terms`, and none of the rule's `unless`.
    pub fn keep_applying(&mut self, facts: &FactStore, needs: &Needs, terms: &[Vec<u32>]) {
        for term in terms {
            if let [fact] = term[..] {
                let has = has(facts, fact);
                self.keep(|candidate| has(candidate.id));
            } else {
                self.keep(|candidate| present(facts, term).any(|fact| has(facts, fact)(candidate.id)));
            }
        }
        self.keep_without(facts, &needs.unless);
    }

    /// Lists the positions of the candidates that have a fact of the rule's `unless`.
    pub fn find_excluded(&self, facts: &FactStore, needs: &Needs, excluded: &mut Vec<u32>) {
        for has in present(facts, &needs.unless).map(|fact| has(facts, fact)) {
            let mut end = excluded.len();
            excluded.resize(end + self.0.len(), 0);
            for (position, candidate) in (0..).zip(&self.0) {
                excluded[end] = position;
                end += usize::from(has(candidate.id));
            }
            excluded.truncate(end);
        }
        if needs.unless.len() > 1 {
            excluded.sort_unstable();
            excluded.dedup();
        }
    }

    /// Keeps the candidates, which are rows of `source`, that have each `&F` and `&S`. A rule's loop tests that itself,
    /// but a batch must know its length beforehand.
    pub fn keep_with_arguments(&mut self, facts: &FactStore, world: &World, needs: &Needs, source: u32) {
        for has in needs.reads.iter().filter(|read| read.usage == Usage::One).map(|read| has(facts, read.fact)) {
            self.keep(|candidate| has(candidate.id));
        }
        self.retain(|row| has_outputs(world, needs, facts.stamp(source, row).entity.slot()));
    }

    /// Adds to `calls` each candidate's leader of each fact that the rule reads. If the candidates are themselves the
    /// leaders of one of those facts, `own` names it, which spares the look-up.
    pub fn look_up(&self, facts: &FactStore, needs: &Needs, own: Option<u32>, calls: &mut Calls) {
        for (read, rows) in needs.reads.iter().zip(&mut calls.reads) {
            let column = facts.column(read.fact);
            if column.len() == 0 {
                rows.resize(rows.len() + self.0.len(), NONE);
            } else if own == Some(read.fact) {
                rows.extend(self.rows());
            } else {
                let leader_of = column.groups().leaders();
                rows.extend(self.0.iter().map(|candidate| leader_of(candidate.id)));
            }
        }
    }
}
