//! The facts of one type, and what has become of each.

use std::{mem, num::NonZeroU32};

use hashbrown::HashTable;

use super::{EntityMap, Stamp, groups::Groups};
use crate::{
    schema::{Kind, LinkedType, Span},
    storage::{Owned, Rows, Sink},
};

/// Columns of one family have no entity in common.
pub(crate) type Family = NonZeroU32;

/// Where the facts of one type wait until it closes.
#[repr(C, align(64))]
pub(crate) struct Inlet {
    pub sink: Sink<Stamp>,
    /// The step that closes the type.
    pub step: u32,
    /// Present if all the rows are known to be for different, living entities.
    pub family: Option<Family>,
}

impl Inlet {
    pub fn new(fact: &LinkedType) -> Self {
        Self { sink: Sink::new(&fact.info.shape), step: fact.step, family: None }
    }
}

/// What became of a row. A dropped row keeps its place, so that no row ever moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Accepted,
    Duplicate,
    Rejected,
    Vetoed,
}

/// Which pass of an `again` cycle is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pass(pub u32);

impl Pass {
    /// A cycle's first pass, and all that runs outside a cycle. Each later pass of the tick has a
    /// number of its own.
    pub const FIRST: Self = Self(0);
}

/// The closed facts of one type, in the order of their serials.
#[repr(C, align(64))]
pub(crate) struct Column {
    pub rows: Rows<Stamp>,
    /// Its part of the dispatch map.
    pub wakes: Span,
    /// How many rows are not accepted.
    pub(super) dropped: u32,
    /// The rows below it have been checked.
    pub(super) checked: u32,
    /// The first row of the latest close.
    pub round_start: u32,
    /// The first row that `pass` took in.
    pass_start: u32,
    pass: Pass,
    /// The rows below it are in `leaders`.
    pub(super) indexed: u32,
    pub family: Option<Family>,
    pub(super) is_set: bool,
    /// Whether `leaders` will be needed anyway, for later rounds or for a rule.
    pub(super) is_looked_up: bool,
    pub(super) in_cycle: bool,
    /// Whether it is known that no entity has two accepted rows.
    pub distinct: bool,
    pub(super) has_vetoed: bool,
    /// Whether `details` needs clearing.
    pub(super) has_details: bool,
    pub(super) details: Box<Details>,
}

/// What most columns never touch. It is kept apart, so that a large game's columns fit the cache.
#[derive(Default)]
pub(super) struct Details {
    /// A row beyond the end is accepted.
    pub fates: Vec<Fate>,
    /// For each entity, one of its rows: the only one, or the one that a set compares others with.
    pub leaders: EntityMap,
    /// The rows of a set that are no leaders, by entity and value.
    pub others: HashTable<u32>,
    /// Of a fact without fields, no checked row of this round has a greater root.
    pub greatest: u32,
    /// The first row of each pass but the first.
    pass_starts: Vec<u32>,
    pub groups: Groups,
    /// For each row, how many of its entity's came before. Only for a rule that takes an `Rng`.
    places: Vec<u32>,
    tallies: EntityMap,
}

impl Column {
    pub fn new(fact: &LinkedType) -> Self {
        Self {
            rows: Rows::new(&fact.info.shape),
            wakes: fact.wakes,
            dropped: 0,
            checked: 0,
            round_start: 0,
            pass_start: 0,
            pass: Pass::FIRST,
            indexed: 0,
            is_set: matches!(fact.info.kind, Kind::Set),
            family: None,
            is_looked_up: fact.in_cycle || fact.is_looked_up,
            in_cycle: fact.in_cycle,
            distinct: true,
            has_vetoed: false,
            has_details: false,
            details: Box::default(),
        }
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.rows.len() as u32
    }

    #[inline]
    pub fn accepted(&self) -> u32 {
        self.len() - self.dropped
    }

    #[inline]
    pub fn has_dropped(&self) -> bool {
        self.dropped > 0
    }

    #[inline]
    pub fn stamp(&self, row: u32) -> Stamp {
        self.rows.head(row as usize)
    }

    #[inline]
    pub fn fate(&self, row: u32) -> Fate {
        self.details.fates.get(row as usize).copied().unwrap_or(Fate::Accepted)
    }

    /// The fates from `row` on. A row beyond their end is accepted.
    #[inline]
    pub fn fates(&self, row: u32) -> &[Fate] {
        self.details.fates.get(row as usize..).unwrap_or(&[])
    }

    #[inline]
    pub fn is_accepted(&self, row: u32) -> bool {
        self.fate(row) == Fate::Accepted
    }

    /// Whether the row is accepted or vetoed. A vetoed fact still makes a later equal one a duplicate.
    #[inline]
    pub fn was_accepted(&self, row: u32) -> bool {
        matches!(self.fate(row), Fate::Accepted | Fate::Vetoed)
    }

    pub fn accepted_stamps(&self) -> impl Iterator<Item = Stamp> {
        (0..self.len()).filter(|&row| self.is_accepted(row)).map(|row| self.stamp(row))
    }

    /// The first row that is new in `pass`.
    #[inline]
    pub fn fresh_from(&self, pass: Pass) -> u32 {
        match pass {
            Pass::FIRST => 0,
            _ if pass == self.pass => self.pass_start,
            _ => self.len(),
        }
    }

    /// The first row of the pass that took `row` in.
    pub fn start_of_pass_of(&self, row: u32) -> u32 {
        let later = self.details.pass_starts.partition_point(|&start| start <= row);
        later.checked_sub(1).map_or(0, |pass| self.details.pass_starts[pass])
    }

    /// Takes the inlet's rows. [`check`](Self::check) must follow.
    #[inline]
    pub fn take(&mut self, inlet: &mut Inlet, pass: Pass) {
        self.round_start = self.len();
        if self.in_cycle {
            self.rows.append(inlet.sink.rows());
            if pass != self.pass {
                (self.pass, self.pass_start, self.has_details) = (pass, self.round_start, true);
                self.details.pass_starts.push(self.round_start);
            }
        } else {
            self.rows.swap(inlet.sink.rows());
        }
        self.family = inlet.family.take().filter(|_| self.round_start == 0);
        if self.family.is_some() {
            self.checked = self.len();
        } else if !self.is_set {
            self.distinct = self.len() == 1;
        }
    }

    /// Likewise for the only rows of a fact outside any cycle, which have a family and need no check.
    #[inline]
    pub fn take_trusted(&mut self, inlet: &mut Inlet) {
        self.rows.swap(inlet.sink.rows());
        (self.family, self.checked) = (inlet.family.take(), self.len());
    }

    #[inline]
    pub fn unchecked(&self) -> u32 {
        self.len() - self.checked
    }

    /// Empty if all are 0.
    pub fn places(&self) -> &[u32] {
        &self.details.places
    }

    /// Extends [`places`](Self::places) to the rows below `end`, of entities below `slots`.
    pub fn count_places(&mut self, end: u32, slots: usize) {
        if self.distinct {
            return;
        }
        self.has_details = true;
        self.details.tallies.reserve(self.rows.len() - self.details.places.len(), slots);
        for row in self.details.places.len() as u32..end {
            let slot = self.stamp(row).entity.slot();
            let place = self.was_accepted(row).then(|| self.details.tallies.insert(slot, 0));
            place.into_iter().for_each(|place| self.details.tallies.replace(slot, place + 1));
            self.details.places.push(place.unwrap_or(0));
        }
    }

    /// Drops a row for a veto, and tells whether it is the first to do so.
    pub fn veto(&mut self, row: u32) -> bool {
        let is_first = self.is_accepted(row);
        if is_first {
            self.has_vetoed = true;
            self.details.groups.unlink(row);
            self.drop_row(row, Fate::Vetoed);
        }
        is_first
    }

    #[inline]
    pub(super) fn drop_row(&mut self, row: u32, fate: Fate) {
        if self.details.fates.len() <= row as usize {
            self.details.fates.resize(self.rows.len(), Fate::Accepted);
            self.has_details = true;
        }
        self.details.fates[row as usize] = fate;
        self.dropped += 1;
    }

    /// Ends the tick: drops every row.
    #[inline]
    pub fn clear(&mut self, inlet: &mut Inlet) {
        if self.has_details {
            self.clear_others();
        }
        self.reset();
        self.rows.clear();
        if !self.in_cycle {
            // Back, so that the type has one warm buffer and not two.
            self.rows.swap(inlet.sink.rows());
        }
    }

    /// Undoes the tick: leaves in the inlet the rows that `keep` wants, and offers `take` the rest.
    pub fn reopen(&mut self, inlet: &mut Inlet, keep: impl Fn(Stamp) -> bool, mut take: impl FnMut(Stamp, Owned<'_>)) {
        let was_swapped = !self.in_cycle && !self.rows.is_empty();
        inlet.family = None;
        self.details.others.clear();
        self.reset();
        inlet.sink.rows().retain(&keep, &mut take);
        self.rows.retain(&keep, &mut take);
        if was_swapped {
            mem::swap(&mut self.rows, inlet.sink.rows());
        }
        inlet.sink.rows().append(&mut self.rows);
    }

    #[inline]
    fn reset(&mut self) {
        (self.dropped, self.checked, self.indexed, self.distinct) = (0, 0, 0, true);
        if mem::take(&mut self.has_details) {
            (self.pass, self.has_vetoed) = (Pass::FIRST, false);
            self.details.fates.clear();
            self.details.leaders.clear(self.rows.len() as u32);
            self.details.pass_starts.clear();
            self.details.groups.clear();
            self.details.places.clear();
            self.details.tallies.clear(self.rows.len() as u32 + 1);
        }
    }
}
