//! The facts of one type: taking them in, and dropping those that do not count.

use std::{hash::Hasher, mem, num::NonZeroU32};

use hashbrown::{HashTable, hash_table::Entry};

use super::{EntityMap, Scratch, Stamp, groups::Groups};
use crate::{
    Entity,
    declare::{Kind, ValueHasher},
    schema::{LinkedType, Span},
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
///
/// Most columns get no further than the fields before `fates`, which come first for the cache.
#[repr(C, align(64))]
pub(crate) struct Column {
    pub rows: Rows<Stamp>,
    /// Its part of the dispatch map.
    pub wakes: Span,
    /// How many rows are not accepted.
    dropped: u32,
    /// The rows below it have been checked.
    checked: u32,
    /// The first row of the latest close.
    pub round_start: u32,
    /// The first row that `pass` took in.
    pass_start: u32,
    pass: Pass,
    /// The rows below it are in `leaders`.
    pub(super) indexed: u32,
    pub family: Option<Family>,
    is_set: bool,
    /// Whether `leaders` will be needed anyway, for later rounds or for a rule.
    is_looked_up: bool,
    in_cycle: bool,
    /// Whether it is known that no entity has two accepted rows.
    pub distinct: bool,
    pub(super) has_vetoed: bool,
    /// Whether any of the fields below needs clearing.
    pub(super) has_details: bool,

    /// A row beyond the end is accepted.
    pub(super) fates: Vec<Fate>,
    /// For each entity, one of its rows: the only one, or the one that a set compares others with.
    pub(super) leaders: EntityMap,
    /// The rows of a set that are no leaders, by entity and value.
    others: HashTable<u32>,
    /// The first row of each pass but the first.
    pass_starts: Vec<u32>,
    pub(super) groups: Groups,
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
            fates: Vec::new(),
            leaders: EntityMap::default(),
            others: HashTable::new(),
            pass_starts: Vec::new(),
            groups: Groups::default(),
            places: Vec::new(),
            tallies: EntityMap::default(),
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
        self.fates.get(row as usize).copied().unwrap_or(Fate::Accepted)
    }

    /// The fates from `row` on. A row beyond their end is accepted.
    #[inline]
    pub fn fates(&self, row: u32) -> &[Fate] {
        self.fates.get(row as usize..).unwrap_or(&[])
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
        let later = self.pass_starts.partition_point(|&start| start <= row);
        later.checked_sub(1).map_or(0, |pass| self.pass_starts[pass])
    }

    /// Takes the inlet's rows. [`check`](Self::check) must follow.
    #[inline]
    pub fn take(&mut self, inlet: &mut Inlet, pass: Pass) {
        self.round_start = self.len();
        if self.in_cycle {
            self.rows.append(inlet.sink.rows());
            if pass != self.pass {
                (self.pass, self.pass_start, self.has_details) = (pass, self.round_start, true);
                self.pass_starts.push(self.round_start);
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

    #[inline]
    pub fn unchecked(&self) -> u32 {
        self.len() - self.checked
    }

    /// Accepts all the rows at once if they are for different living entities, and tells whether it did.
    #[inline]
    pub fn accept_if_apart(&mut self, scratch: &mut Scratch, slots: usize, is_alive: impl Fn(Entity) -> bool) -> bool {
        let are_apart =
            !self.is_looked_up && self.checked == 0 && scratch.are_apart(self.rows.heads(), slots, is_alive);
        if are_apart {
            (self.checked, self.distinct) = (self.len(), true);
        }
        are_apart
    }

    /// Checks the next `count` rows, of entities below `slots`. Returns how many it rejected.
    ///
    /// `is_sure` is a quick test that implies `accepts`.
    #[inline]
    pub fn check(
        &mut self,
        (count, slots): (u32, usize),
        scratch: &mut Scratch,
        is_sure: impl Fn(Entity) -> bool,
        accepts: impl Fn(Stamp) -> bool,
    ) -> u32 {
        let (rows, compares) = (self.checked..self.checked + count, self.is_set && self.len() > 1);
        if compares {
            self.index(rows.start, slots);
        }
        // First without a branch on whether a row is its entity's first, which nothing can predict.
        let (doubtful, mut doubts) = (scratch.rows(rows.len()), 0);
        let (stamps, mut leaders) = (self.rows.heads().take(rows.end as usize), self.leaders.writer());
        for row in rows.start as usize..stamps.len() {
            let (entity, row) = (stamps.get(row).entity, row as u32);
            doubtful[doubts] = row;
            doubts += usize::from(!is_sure(entity) || (compares && leaders.insert(entity.slot(), row) != row));
        }
        drop(leaders);

        let mut rejected = 0;
        for &row in &doubtful[..doubts] {
            let stamp = self.stamp(row);
            if !is_sure(stamp.entity) && !accepts(stamp) {
                self.drop_row(row, Fate::Rejected);
                rejected += 1;
            } else if compares {
                self.indexed = row;
                self.compare(row, stamp.entity.slot());
            }
        }
        self.checked = rows.end;
        if compares {
            self.indexed = rows.end;
        } else if self.is_looked_up && !self.is_simple() && !self.in_cycle {
            // Now, while the rows are in the cache.
            self.link(rows.end, slots);
        }
        rejected
    }

    /// Makes room in `leaders` for all the rows, and enters those below `end`, which are for different entities.
    pub(super) fn index(&mut self, end: u32, slots: usize) {
        self.has_details = true;
        self.leaders.reserve((self.len() - self.indexed) as usize, slots);
        let (stamps, fates, mut leaders) =
            (self.rows.heads().take(end as usize), &self.fates[..], self.leaders.writer());
        for row in self.indexed as usize..stamps.len() {
            if !matches!(fates.get(row), Some(Fate::Duplicate | Fate::Rejected)) {
                leaders.replace(stamps.get(row).entity.slot(), row as u32);
            }
        }
        self.indexed = end;
    }

    /// The row whose comparison is under way, in case that panics.
    pub fn compared(&self) -> u32 {
        self.indexed
    }

    /// Compares `row` with the other rows of its entity.
    #[inline]
    fn compare(&mut self, row: u32, slot: u32) {
        let leader = self.leaders.insert(slot, row);
        if leader == row {
            return;
        }
        let (rows, round_start) = (&self.rows, self.round_start);
        // Of duplicates the newest stays, unless rules have seen the other in an earlier round.
        let replaces =
            |old: u32| old >= round_start && rows.head(row as usize).order() > rows.head(old as usize).order();
        let duplicate = if rows.value(row as usize).same(rows.value(leader as usize)) {
            if replaces(leader) {
                self.leaders.replace(slot, row);
                leader
            } else {
                row
            }
        } else {
            self.distinct = false;
            match self.others.entry(hash(rows, row), |&other| same(rows, row, other), |&other| hash(rows, other)) {
                Entry::Occupied(entry) if replaces(*entry.get()) => mem::replace(entry.into_mut(), row),
                Entry::Occupied(_) => row,
                Entry::Vacant(entry) => {
                    entry.insert(row);
                    return;
                }
            }
        };
        self.drop_row(duplicate, Fate::Duplicate);
    }

    /// The row that a duplicate gave way to.
    pub fn survivor_of(&self, row: u32) -> u32 {
        let other = self.others.find(hash(&self.rows, row), |&other| same(&self.rows, row, other));
        other.copied().unwrap_or_else(|| self.leaders.get(self.stamp(row).entity.slot()))
    }

    /// Empty if all are 0.
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// Extends [`places`](Self::places) to the rows below `end`, of entities below `slots`.
    pub fn count_places(&mut self, end: u32, slots: usize) {
        if self.distinct {
            return;
        }
        self.has_details = true;
        self.tallies.reserve(self.rows.len() - self.places.len(), slots);
        for row in self.places.len() as u32..end {
            let slot = self.stamp(row).entity.slot();
            let place = self.was_accepted(row).then(|| self.tallies.insert(slot, 0));
            place.into_iter().for_each(|place| self.tallies.replace(slot, place + 1));
            self.places.push(place.unwrap_or(0));
        }
    }

    /// Drops a row for a veto, and tells whether it is the first to do so.
    pub fn veto(&mut self, row: u32) -> bool {
        let is_first = self.is_accepted(row);
        if is_first {
            self.has_vetoed = true;
            self.groups.unlink(row);
            self.drop_row(row, Fate::Vetoed);
        }
        is_first
    }

    #[inline]
    fn drop_row(&mut self, row: u32, fate: Fate) {
        if self.fates.len() <= row as usize {
            self.fates.resize(self.rows.len(), Fate::Accepted);
            self.has_details = true;
        }
        self.fates[row as usize] = fate;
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
        self.others.clear();
        self.reset();
        inlet.sink.rows().retain(&keep, &mut take);
        self.rows.retain(&keep, &mut take);
        if was_swapped {
            mem::swap(&mut self.rows, inlet.sink.rows());
        }
        inlet.sink.rows().append(&mut self.rows);
    }

    /// `HashTable::clear` costs the capacity, which one spike would make every later tick pay.
    fn clear_others(&mut self) {
        if !self.others.is_empty() && self.rows.len() < self.others.capacity() / 1024 {
            for row in 0..self.len() {
                if let Ok(entry) = self.others.find_entry(hash(&self.rows, row), |&other| other == row) {
                    entry.remove();
                }
            }
        }
        // Returns at once if the table is empty.
        self.others.clear();
    }

    #[inline]
    fn reset(&mut self) {
        (self.dropped, self.checked, self.indexed, self.distinct) = (0, 0, 0, true);
        if mem::take(&mut self.has_details) {
            (self.pass, self.has_vetoed) = (Pass::FIRST, false);
            self.fates.clear();
            self.leaders.clear(self.rows.len() as u32);
            self.pass_starts.clear();
            self.groups.clear();
            self.places.clear();
            self.tallies.clear(self.rows.len() as u32 + 1);
        }
    }
}

#[inline]
fn same(rows: &Rows<Stamp>, a: u32, b: u32) -> bool {
    let (a, b) = (a as usize, b as usize);
    rows.head(a).entity == rows.head(b).entity && rows.value(a).same(rows.value(b))
}

#[inline]
fn hash(rows: &Rows<Stamp>, row: u32) -> u64 {
    let mut hasher = ValueHasher::new();
    hasher.write_u32(rows.head(row as usize).entity.slot());
    rows.value(row as usize).hash(&mut hasher);
    hasher.finish()
}
