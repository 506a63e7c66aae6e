//! Finds equal facts on one entity.

use std::{cmp::max_by_key, hash::Hasher, hint::black_box, mem, ops::Range};

use arrayvec::ArrayVec;
use hashbrown::HashTable;

use crate::{
    ValueHasher,
    base::{Cells, Marks, NONE, ScratchMap, Stamp},
    storage::{Borrowed, Rows, prefetch},
};

/// Up to this many classes of one list are compared in pairs. More are hashed.
const FEW: usize = 8;

/// A table with more entries is too large for the cache, so the entries of `AT_ONCE` rows are loaded ahead together.
const LARGE_TABLE: usize = 1 << 17;
const AT_ONCE: usize = 32;

/// Stored as the `next` of a list's first row, to say that its classes are in the hash table.
const HASHED: u32 = NONE - 1;

/// Sorts the rows of one round into *classes* of equal facts on one entity. A class is known by its first row.
#[derive(Default)]
pub(super) struct Classes {
    /// By the low bits of a slot, the first row of a *list* of classes. Few entities share a list, and the map stays in
    /// the cache however large the world is.
    firsts: ScratchMap,
    /// By row.
    classes: Vec<Class>,
    /// An open-addressing hash table for the lists that have more than a [few](FEW) classes. A cell's low bits hold
    /// a class plus one, and its high bits hold a part of that class's hash. An empty cell is 0.
    table: Vec<u32>,
    /// Each row that has collapsed into a newer row, with its class.
    duplicates: Vec<(u32, u32)>,
    /// Whether an entity may have two classes.
    pub has_several: bool,
    /// The fact that is being compared, in case its `Eq` or `Hash` panics.
    pub suspect: Option<Stamp>,
    /// A chunk's rows that are not their list's first, each paired with that first row. Kept for its capacity.
    later: Vec<(u32, u32)>,
    /// A chunk's rows that must be looked up in the table, each with its hash. Kept for its capacity.
    to_hash: Vec<(u32, u64)>,
}

#[derive(Clone, Copy)]
struct Class {
    /// Another class of the same list.
    next: u32,
    /// The newest row of the class. `NONE` while the class has only one row.
    newest: u32,
}

/// The rows of one round. Its methods number them from `start`.
#[derive(Clone, Copy)]
pub(super) struct Round<'a> {
    pub rows: &'a Rows<Stamp>,
    pub start: u32,
    /// A fact with a serial from 1 up to this has come off a stack, and never collapses.
    pub last_stacked: u32,
}

impl<'a> Round<'a> {
    #[inline]
    fn stamp(self, row: u32) -> Stamp {
        self.rows.head((self.start + row) as usize)
    }

    #[inline]
    fn value(self, row: u32) -> Borrowed<'a> {
        self.rows.value((self.start + row) as usize)
    }

    #[inline]
    fn may_collapse(self, row: u32) -> bool {
        self.last_stacked == 0 || !(1..=self.last_stacked).contains(&self.stamp(row).serial)
    }
}

impl Classes {
    pub fn clear(&mut self) {
        self.firsts.clear(self.classes.len() as u32);
        self.classes.clear();
        self.table.clear();
        self.duplicates.clear();
        self.to_hash.clear();
        (self.has_several, self.suspect) = (false, None);
    }

    /// Adds the next rows, whose entities' slots are below `slots`.
    #[inline(never)]
    pub fn add(&mut self, round: Round<'_>, chunk: Range<u32>, slots: usize) {
        let keys = (8 * (round.rows.len() - round.start as usize)).min(slots).next_power_of_two();
        self.firsts.reserve(keys, usize::MAX);
        self.classes.resize(chunk.end as usize, Class { next: NONE, newest: NONE });
        self.later.resize(self.later.len().max(chunk.len()), (0, 0));
        let (mut firsts, later, mut count) = (self.firsts.array(keys).expect("it has room"), &mut self.later[..], 0);
        // This loop has no branch, so that its cache misses overlap.
        let stamps = round.rows.heads().skip((round.start + chunk.start) as usize).take(chunk.len());
        for (row, stamp) in (chunk.start..).zip(stamps.iter()) {
            let first = firsts.update(stamp.entity.slot() & (keys - 1) as u32, |first| first.min(row));
            later[count] = (row, first);
            count += usize::from(first < row);
        }
        for position in 0..count {
            let (row, first) = self.later[position];
            if !round.may_collapse(row) {
                self.has_several = true;
            } else if self.classes[first as usize].next == HASHED {
                self.to_hash.push((row, 0));
            } else {
                self.add_by_pairs(round, row, first);
            }
        }
        if !self.to_hash.is_empty() {
            self.add_by_hash(round);
        }
    }

    /// Each duplicate, and the fact that stays in its place.
    pub fn duplicates(&self, round: Round<'_>) -> impl Iterator<Item = (u32, Stamp)> {
        self.duplicates.iter().map(move |&(row, class)| (row, round.stamp(self.classes[class as usize].newest)))
    }

    /// Compares `row` with its entity's classes in the list of `first`. If none is equal, the row starts a new class.
    #[inline]
    fn add_by_pairs(&mut self, round: Round<'_>, row: u32, first: u32) {
        let (mut class, mut count, mut has_others, ours) = (first, 1, false, round.stamp(row));
        while class != NONE {
            let theirs = round.stamp(class);
            if theirs.entity == ours.entity {
                (self.suspect, has_others) = (Some(max_by_key(theirs, ours, |stamp| stamp.order())), true);
                if round.may_collapse(class) && round.value(class).same(round.value(row)) {
                    return self.join(round, row, class);
                }
            }
            (class, count) = (self.classes[class as usize].next, count + 1);
        }
        self.has_several |= has_others || count > FEW;
        self.classes[row as usize].next = mem::replace(&mut self.classes[first as usize].next, row);
        if count > FEW {
            let mut class = first;
            while class != NONE {
                self.to_hash.extend(round.may_collapse(class).then_some((class, 0)));
                class = mem::replace(&mut self.classes[class as usize].next, HASHED);
            }
        }
    }

    /// Looks up the rows of `to_hash`. It hashes them all first, so that the cache misses in the table overlap.
    #[inline(never)]
    fn add_by_hash(&mut self, round: Round<'_>) {
        let rows = round.rows.len() - round.start as usize;
        self.table.resize(if rows > LARGE_TABLE { 3 * rows / 2 } else { 4 * rows }.next_power_of_two(), 0);
        let mask = self.table.len() as u32 - 1;
        for (row, stored) in &mut self.to_hash {
            *stored = hash(self.suspect.insert(round.stamp(*row)).entity.slot(), round.value(*row));
            prefetch(&self.table[(*stored as u32 & mask) as usize]);
        }
        for position in 0..self.to_hash.len() {
            let (row, hash) = self.to_hash[position];
            if let Some(class) = self.find_or_insert(round, row, hash, mask) {
                self.join(round, row, class);
            }
        }
        self.to_hash.clear();
    }

    #[inline(always)]
    fn find_or_insert(&mut self, round: Round<'_>, row: u32, hash: u64, mask: u32) -> Option<u32> {
        let (mut cell, check) = (hash as u32 & mask, (hash >> 32) as u32 & !mask);
        while let stored @ 1.. = self.table[cell as usize] {
            let class = (stored & mask) - 1;
            if stored & !mask == check
                && round.stamp(class).entity == self.suspect.insert(round.stamp(row)).entity
                && round.value(class).same(round.value(row))
            {
                return Some(class);
            }
            cell = (cell + 1) & mask;
        }
        self.table[cell as usize] = check | (row + 1);
        None
    }

    fn join(&mut self, round: Round<'_>, row: u32, class: u32) {
        let newest = &mut self.classes[class as usize].newest;
        let other = if *newest == NONE { class } else { *newest };
        let is_newer = round.stamp(row).order() >= round.stamp(other).order();
        *newest = if is_newer { row } else { other };
        self.duplicates.push((if is_newer { other } else { row }, class));
    }
}

/// The facts that a cycle has accepted in its earlier rounds, even if a veto then dropped them.
#[derive(Default)]
pub(super) struct EarlierRounds {
    /// The slots that have had such a fact. Only new rows for these slots are looked up by hash.
    pub slots: Marks,
    /// The archive's rows of the vetoed facts. For a type with modifiers, the originals' rows of all its earlier facts.
    pub vetoed: Vec<u32>,
    /// Each fact's hash and place, for the first `hashed.0` closed rows and the first `hashed.1` entries of `vetoed`.
    table: HashTable<(u32, Place)>,
    hashed: (u32, usize),
    /// The first row whose part of the table has not been loaded ahead.
    loaded: u32,
}

/// A closed row or, with [`ARCHIVED`] set, an archived row. A runaway has millions, so a table entry is only 8 bytes.
type Place = u32;

const ARCHIVED: Place = 1 << 31;

/// Repeats a 32-bit hash in both halves, since the table uses the bits at both ends of a hash.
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

    /// Must be called when the closed rows from `row` on have moved.
    pub fn forget_rows_from(&mut self, row: u32) {
        if row < self.hashed.0 {
            self.forget_hashes();
        }
    }

    fn forget_hashes(&mut self) {
        // Clearing takes time in proportion to the capacity, so after one spike every later tick would pay for it.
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
