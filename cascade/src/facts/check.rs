//! Drops the facts that do not count: those for dead entities, and duplicates.

use std::{hash::Hasher, hint::select_unpredictable, mem, ops::Range};

use hashbrown::hash_table::Entry;

use super::{Column, Fate, Scratch, Stamp, column::Details, entity_map::with_writer};
use crate::{Entity, ValueHasher, storage::Rows};

impl Column {
    /// Accepts all the rows at once if they are for different living entities, and tells whether it did.
    #[inline]
    pub fn accept_if_apart(&mut self, scratch: &mut Scratch, slots: usize, is_alive: impl Fn(Entity) -> bool) -> bool {
        let are_apart = match self.rows.len() {
            _ if self.checked > 0 => false,
            1 => is_alive(self.stamp(0).entity),
            _ => !self.is_looked_up && scratch.are_apart(self.rows.heads(), slots, is_alive),
        };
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
        is_sure: impl Fn(Entity) -> bool + Copy,
        accepts: impl Fn(Stamp) -> bool,
    ) -> u32 {
        let (rows, compares) = (self.checked..self.checked + count, self.is_set && self.len() > 1);
        let doubtful = scratch.rows(rows.len());
        let doubts = if compares {
            self.index(rows.start, slots);
            let settled =
                if self.rows.shape().is_unit() { self.settle_units(rows.clone(), is_sure) } else { rows.start };
            self.sift(settled..rows.end, doubtful, is_sure)
        } else {
            // A bag that will be grouped is linked now, in the same pass, as far as its rows are sure.
            // Not once a veto has struck: each linked row that it drops would undo all the earlier rounds' links.
            let is_linked = self.is_looked_up && !self.distinct && !self.has_vetoed && self.linked() == rows.start;
            let sure = if is_linked { self.link(rows.end, slots, is_sure) } else { rows.start };
            let stamps = self.rows.heads();
            let unsure = (sure..rows.end).filter(|&row| !is_sure(stamps.get(row as usize).entity));
            doubtful.iter_mut().zip(unsure).map(|(place, row)| *place = row).count()
        };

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
        }
        rejected
    }

    /// Enters each entity's first row in `leaders`, and lists the other rows and the unsure ones.
    /// It does not branch on which a row is, since nothing can predict that. Returns how many it listed.
    #[inline(never)]
    fn sift(&mut self, rows: Range<u32>, doubtful: &mut [u32], is_sure: impl Fn(Entity) -> bool) -> usize {
        let (stamps, mut doubts) = (self.rows.heads().take(rows.end as usize), 0);
        with_writer!(self.details.leaders, |leaders| for row in rows.start as usize..stamps.len() {
            let (entity, row) = (stamps.get(row).entity, row as u32);
            doubtful[doubts] = row;
            doubts += usize::from(!is_sure(entity) || leaders.insert(entity.slot(), row) != row);
        });
        doubts
    }

    /// Settles the rows of a fact without fields, which are all equal, as long as they are sure and in
    /// order. Returns where it ended.
    #[inline(never)]
    fn settle_units(&mut self, rows: Range<u32>, is_sure: impl Fn(Entity) -> bool) -> u32 {
        self.details.fates.resize(self.rows.len(), Fate::Accepted);
        let (stamps, Details { fates, leaders, greatest, .. }) =
            (self.rows.heads().take(rows.end as usize), &mut *self.details);
        let (fates, round_start) = (&mut fates[..stamps.len()], self.round_start);
        let (mut row, entities) = (rows.start as usize, leaders.len());
        // While roots do not fall, the later of two rows is the newer.
        let mut greatest = if rows.start == round_start { 0 } else { *greatest };
        with_writer!(leaders, |leaders| while row < fates.len() {
            let Stamp { entity, root, .. } = stamps.get(row);
            if !is_sure(entity) || root < greatest {
                break;
            }
            // As in `compare`. An entity's first row replaces itself.
            leaders.update(entity.slot(), row as u32, |old| {
                let (kept, dropped) = select_unpredictable(old >= round_start, (row as u32, old), (old, row as u32));
                fates[dropped as usize] = select_unpredictable(kept == dropped, Fate::Accepted, Fate::Duplicate);
                kept
            });
            (row, greatest) = (row + 1, root);
        });
        self.dropped += (row - rows.start as usize - (leaders.len() - entities)) as u32;
        self.details.greatest = if row == stamps.len() { greatest } else { u32::MAX };
        row as u32
    }

    /// Makes room in `leaders` for all the rows, and enters those below `end`, which are for different entities.
    pub(super) fn index(&mut self, end: u32, slots: usize) {
        self.has_details = true;
        self.details.leaders.reserve((self.len() - self.indexed) as usize, slots);
        let (stamps, fates) = (self.rows.heads().take(end as usize), &self.details.fates[..]);
        with_writer!(self.details.leaders, |leaders| for row in self.indexed as usize..stamps.len() {
            if !matches!(fates.get(row), Some(Fate::Duplicate | Fate::Rejected)) {
                leaders.replace(stamps.get(row).entity.slot(), row as u32);
            }
        });
        self.indexed = end;
    }

    /// The row whose comparison is under way, in case that panics.
    pub fn compared(&self) -> u32 {
        self.indexed
    }

    /// Compares `row` with the other rows of its entity.
    #[inline]
    fn compare(&mut self, row: u32, slot: u32) {
        let leader = self.details.leaders.insert(slot, row);
        if leader == row {
            return;
        }
        let (rows, round_start) = (&self.rows, self.round_start);
        // Of duplicates the newest stays, unless rules have seen the other in an earlier round.
        let replaces =
            |old: u32| old >= round_start && rows.head(row as usize).order() > rows.head(old as usize).order();
        let duplicate = if rows.value(row as usize).same(rows.value(leader as usize)) {
            if replaces(leader) {
                self.details.leaders.replace(slot, row);
                leader
            } else {
                row
            }
        } else {
            self.distinct = false;
            match self.details.others.entry(
                hash(rows, row),
                |&other| same(rows, row, other),
                |&other| hash(rows, other),
            ) {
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

    /// The row that a duplicate gave way to. It hashes only what `compare` has, as nothing catches a panic here.
    pub fn survivor_of(&self, row: u32) -> u32 {
        let leader = self.leader_beside(row);
        if same(&self.rows, row, leader) {
            return leader;
        }
        let other = self.details.others.find(hash(&self.rows, row), |&other| same(&self.rows, row, other));
        other.copied().unwrap_or(leader)
    }

    /// The row that the others of this row's entity are compared with first.
    fn leader_beside(&self, row: u32) -> u32 {
        self.details.leaders.get(self.stamp(row).entity.slot())
    }

    /// `HashTable::clear` costs the capacity, which one spike would make every later tick pay.
    pub(super) fn clear_others(&mut self) {
        if !self.details.others.is_empty() && self.rows.len() < self.details.others.capacity() / 1024 {
            for row in 0..self.len() {
                if self.was_accepted(row)
                    && self.leader_beside(row) != row
                    && let Ok(entry) = self.details.others.find_entry(hash(&self.rows, row), |&other| other == row)
                {
                    entry.remove();
                }
            }
        }
        // Returns at once if the table is empty.
        self.details.others.clear();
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
