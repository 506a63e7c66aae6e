//! Finds equal facts on one entity.

use std::{hash::Hasher, hint::black_box};

use arrayvec::ArrayVec;
use hashbrown::HashTable;

use crate::{
    ValueHasher,
    base::{Marks, NONE, Stamp},
    storage::{Borrowed, Rows},
};

/// Up to this many facts of one entity are compared in pairs. More are hashed.
const FEW: usize = 8;

/// A table with more entries is too large for the cache, so this many rows are looked for in it at once.
const LARGE_TABLE: usize = 1 << 17;
const AT_ONCE: usize = 32;

/// Compares the facts that one entity has got in one round.
#[derive(Default)]
pub(super) struct GroupComparer {
    members: Vec<u32>,
    /// Open addressing: a part of a hash, and a row.
    cells: Vec<(u32, u32)>,
    /// The fact that is being compared, in case its `Eq` or `Hash` panics.
    pub suspect: Option<Stamp>,
}

impl GroupComparer {
    /// Calls `found` with each duplicate in `group`, and the newest row that equals it. The group counts
    /// its rows from `start`.
    #[inline]
    pub fn compare(
        &mut self,
        rows: &Rows<Stamp>,
        start: u32,
        group: impl Iterator<Item = u32>,
        mut found: impl FnMut(u32, u32),
    ) {
        self.members.clear();
        self.members.extend(group.map(|row| start + row));
        let value = |row: u32| rows.value(row as usize);
        if self.members.len() <= FEW {
            for (position, &row) in self.members.iter().enumerate() {
                let mut newer = self.members[position + 1..].iter().rev().inspect(|&&newer| {
                    self.suspect = Some(rows.head(newer as usize));
                });
                if let Some(&survivor) = newer.find(|&&newer| value(newer).same(value(row))) {
                    found(row, survivor);
                }
            }
            return;
        }
        let mask = (4 * self.members.len()).next_power_of_two() - 1;
        self.cells.clear();
        self.cells.resize(mask + 1, (0, NONE));
        for &row in self.members.iter().rev() {
            self.suspect = Some(rows.head(row as usize));
            let hash = hash(0, value(row));
            let (mut cell, check) = (hash as usize & mask, (hash >> 32) as u32);
            loop {
                match self.cells[cell] {
                    (_, NONE) => break self.cells[cell] = (check, row),
                    (theirs, survivor) if theirs == check && value(survivor).same(value(row)) => {
                        break found(row, survivor);
                    }
                    _ => cell = (cell + 1) & mask,
                }
            }
        }
    }
}

/// The facts that a cycle has accepted in its earlier rounds, even if a veto then dropped them.
#[derive(Default)]
pub(super) struct EarlierRounds {
    /// The slots that have had one. Only for these is anything hashed.
    pub slots: Marks,
    /// The rows of the vetoed ones in the archive or, if the fact has modifiers, of all among its originals.
    pub vetoed: Vec<u32>,
    /// Hashes and places. It has the first `hashed.0` closed rows, and the first `hashed.1` vetoed ones.
    table: HashTable<(u32, Place)>,
    hashed: (u32, usize),
    /// The first row whose part of the table has not been loaded ahead.
    loaded: u32,
}

/// A closed row or, with [`ARCHIVED`], one of the archive. A runaway has millions, so an entry takes only eight bytes.
type Place = u32;

const ARCHIVED: Place = 1 << 31;

/// The table wants good bits at both ends of a hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl EarlierRounds {
    /// An earlier fact that equals the one in `row`. The rows below `closed` are the earlier ones.
    #[inline]
    pub fn find(&mut self, rows: &Rows<Stamp>, closed: u32, archived: &Rows<Stamp>, row: u32) -> Option<Stamp> {
        let has_any = self.slots.has(rows.head(row as usize).entity.slot());
        if has_any { self.find_by_hash(rows, closed, archived, row) } else { None }
    }

    fn find_by_hash(&mut self, rows: &Rows<Stamp>, closed: u32, archived: &Rows<Stamp>, row: u32) -> Option<Stamp> {
        let fact_at = |place: Place| {
            let (rows, row) = (if place < ARCHIVED { rows } else { archived }, (place & !ARCHIVED) as usize);
            (rows.head(row), rows.value(row))
        };
        let hash_of = |(stamp, value): (Stamp, Borrowed<'_>)| hash(stamp.entity.slot(), value) as u32;
        let vetoed = self.vetoed[self.hashed.1..].iter().map(|row| row | ARCHIVED);
        for place in (self.hashed.0..closed).chain(vetoed) {
            let hash = hash_of(fact_at(place));
            self.table.insert_unique(widen(hash), (hash, place), |&(hash, _)| widen(hash));
        }
        self.hashed = (closed, self.vetoed.len());

        if self.table.len() > LARGE_TABLE && row >= self.loaded {
            // This loop is so short that its cache misses overlap.
            let hashes = (row..rows.len() as u32).take(AT_ONCE).map(|row| hash_of(fact_at(row)));
            let hashes: ArrayVec<u32, AT_ONCE> = hashes.collect();
            hashes.iter().for_each(|&hash| _ = black_box(self.table.find(widen(hash), |entry| entry.0 == hash)));
            self.loaded = row + hashes.len() as u32;
        }
        let ours = fact_at(row);
        let is_equal = |theirs: (Stamp, Borrowed<'_>)| theirs.0.entity == ours.0.entity && theirs.1.same(ours.1);
        let hash = hash_of(ours);
        let found = self.table.find(widen(hash), |&(theirs, place)| theirs == hash && is_equal(fact_at(place)));
        found.map(|&(_, place)| fact_at(place).0)
    }

    /// Says that the closed rows from `row` on have moved.
    pub fn forget_rows_from(&mut self, row: u32) {
        if row < self.hashed.0 {
            self.forget_hashes();
        }
    }

    fn forget_hashes(&mut self) {
        // Clearing costs the capacity, which one spike would make every later tick pay.
        if self.table.len() < self.table.capacity() >> 14 {
            self.table = HashTable::new();
        }
        self.table.clear();
        (self.hashed, self.loaded) = ((0, 0), 0);
    }

    pub fn clear(&mut self) {
        self.slots.clear(0);
        self.vetoed.clear();
        if !self.table.is_empty() {
            self.forget_hashes();
        }
    }
}

#[inline]
fn hash(slot: u32, value: Borrowed<'_>) -> u64 {
    let mut hasher = ValueHasher::new();
    hasher.write_u32(slot);
    value.hash(&mut hasher);
    hasher.finish()
}
