//! Some calls of one rule, and the rows that each of them reads.

use std::{iter, ops::Range};

use crate::{
    base::Stamp,
    storage::{Heads, Lists, Sealed, Slice},
};

/// The calls are numbered from 0, by their *index*.
#[derive(Default)]
pub(crate) struct Calls {
    /// If set, each call is for one row of this fact, from `first_row` on.
    pub source: Option<u32>,
    pub first_row: u32,
    pub len: u32,
    /// Under a time budget the calls are made a [part](Self::part) at a time. These two fields count the calls before
    /// and after the running part.
    pub before: u32,
    pub after: u32,
    /// Whether the lists below apply. If not, a call sees no fact but its row of `source`.
    pub has_details: bool,
    /// Without a source: each call's subject, stamped with the root and serial of the call's cause. A batch has an
    /// entry for each member, and a last entry for its single call.
    pub causes: Vec<Stamp>,
    pub is_batch: bool,
    /// For an `each_tick` rule: the subjects of the calls, and the root number of the first call. Such a rule may leave
    /// `causes` empty, unless the tick is traced.
    pub blocks: Vec<Subjects>,
    pub first_root: u32,
    /// For each fact that the rule reads and for each call, the row that a `&F` gives, or the leader of
    /// a `Facts<F>`.
    pub reads: Vec<Vec<u32>>,
    /// Whether a policy has chosen the rows in `reads`. If so, each stands for itself alone and not for its group.
    pub are_chosen: bool,
    /// For each call, the number that sets its `Rng` apart from its subject's other calls. Empty if all are 0.
    pub places: Vec<u32>,
    /// The indexes of the calls that are left out, in order.
    pub excluded: Vec<u32>,
    /// The calls that a conflict or a tie prevents, in order.
    pub conflicts: Vec<Conflict>,
}

/// The subjects of some calls, among the 64 slots from `64 * block` on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Subjects {
    pub block: u32,
    pub slots: u64,
    /// The index of the first of those calls.
    pub first: u32,
}

impl Subjects {
    /// Removes the first call, and returns the bit of its slot.
    #[inline]
    pub fn take_first(&mut self) -> u64 {
        let bit = self.slots & self.slots.wrapping_neg();
        (self.slots, self.first) = (self.slots ^ bit, self.first + 1);
        bit
    }
}

/// Two facts, by type and row, between which the call at `index` would have to choose.
#[derive(Clone, Copy)]
pub(crate) struct Conflict {
    pub index: u32,
    pub facts: [(u32, u32); 2],
    pub is_tie: bool,
}

impl Calls {
    /// Makes one call for each of these rows.
    #[inline]
    pub fn set_rows(&mut self, fact: u32, first_row: u32, len: u32) {
        (self.source, self.first_row, self.len) = (Some(fact), first_row, len);
        (self.has_details, self.is_batch, self.are_chosen) = (false, false, false);
    }

    /// Turns `has_details` on, and empties the lists that it covers.
    pub fn clear_details(&mut self, reads: usize) {
        (self.has_details, self.is_batch, self.are_chosen) = (true, false, false);
        self.reads.resize_with(reads.max(self.reads.len()), Vec::new);
        self.reads.iter_mut().for_each(Vec::clear);
        self.causes.clear();
        self.blocks.clear();
        self.places.clear();
        self.excluded.clear();
        self.conflicts.clear();
    }

    /// Starts an empty list of calls without a source.
    pub fn start_list(&mut self, reads: usize) {
        (self.source, self.first_row, self.len) = (None, 0, 0);
        self.clear_details(reads);
    }

    /// Adds a call for each of these slots of a block.
    #[inline]
    pub fn add_subjects(&mut self, block: u32, slots: u64) {
        self.blocks.push(Subjects { block, slots, first: self.len });
        self.len += if slots == u64::MAX { 64 } else { slots.count_ones() };
    }

    /// Adds the call for one slot, which must be greater than the slots added so far.
    #[inline]
    pub fn add_subject(&mut self, slot: u32) {
        match self.blocks.last_mut() {
            Some(last) if last.block == slot / 64 => last.slots |= 1 << (slot % 64),
            _ => self.blocks.push(Subjects { block: slot / 64, slots: 1 << (slot % 64), first: self.len }),
        }
        self.len += 1;
    }

    /// Like `clone_from`, but copies the lists only if `other` has details.
    #[cfg(feature = "parallel")]
    pub fn copy_from(&mut self, other: &Self) {
        (self.source, self.first_row, self.len, self.has_details) = (other.source, other.first_row, other.len, false);
        (self.before, self.after) = (other.before, other.after);
        if other.has_details {
            self.clear_details(other.reads.len());
            self.causes.extend(&other.causes);
            self.blocks.extend(&other.blocks);
            self.reads.iter_mut().zip(&other.reads).for_each(|(ours, theirs)| ours.extend(theirs));
            self.places.extend(&other.places);
            self.excluded.extend(&other.excluded);
            self.conflicts.extend(&other.conflicts);
        }
        (self.is_batch, self.are_chosen, self.first_root) = (other.is_batch, other.are_chosen, other.first_root);
    }

    pub fn causes<'a>(&'a self, lists: &'a Lists<Stamp>) -> Heads<'a, Stamp> {
        match self.source {
            Some(fact) => lists.get(fact).heads().skip(self.first_row as usize),
            None => self.causes[..].into(),
        }
    }

    /// The rows of the source for the calls with an index below `end`. Without a source, the causes of those calls.
    #[inline(always)]
    pub fn rows<'a>(&'a self, closed: Sealed<'a, Stamp>, end: u32) -> Slice<'a, Stamp> {
        match self.source.and_then(|fact| closed.get(fact)) {
            Some(rows) => rows.slice(self.first_row as usize..self.first_row as usize + end as usize),
            None => Slice::without_values(&self.causes[..self.causes.len().min(end as usize)]),
        }
    }

    /// The indexes of the running part.
    #[inline]
    pub fn part(&self) -> Range<u32> {
        self.before..self.len - self.after
    }

    /// The conflicts of the running part.
    #[inline]
    pub fn conflicts(&self) -> &[Conflict] {
        self.in_part(&self.conflicts, |conflict| conflict.index)
    }

    /// The indexes of the calls to make, in as few ranges as can be.
    #[inline]
    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let Range { mut start, end } = if self.is_batch { self.len..self.len + 1 } else { self.part() };
        let ends = self.in_part(&self.excluded, |&index| index).iter().copied().chain(iter::once(end));
        ends.map(move |end| std::mem::replace(&mut start, end + 1)..end).filter(|range| !range.is_empty())
    }

    /// The entries of `details` that belong to the running part. `details` must be sorted by call index.
    #[inline]
    fn in_part<'a, T>(&self, details: &'a [T], index: impl Fn(&T) -> u32) -> &'a [T] {
        if !self.has_details || details.is_empty() {
            return &[];
        }
        let count_below = |end: u32| details.partition_point(|detail| index(detail) < end);
        &details[count_below(self.part().start)..count_below(self.part().end)]
    }
}
