//! Which calls of one derived rule have read which keys. A call is known by its subject's slot.
//!
//! Each read is an *edge* of 16 bytes, linked into the hash bucket of its key. A reader's edges lie side by side in a
//! *run*, so comparing them with its next reads takes a cache line or two.

use std::{
    iter,
    mem::{self, MaybeUninit},
};

use super::Key;
use crate::{
    base::{ByHash, NONE, clone_fields},
    storage::{Owned, Shape, Table, prefetch},
};

const EDGE_NUMBER: &Shape = &Shape::of::<u32, ByHash>();

pub(crate) struct Readers {
    edges: Vec<Edge>,
    /// By [size class](size_class), the first free run. Free runs are linked through the `next` of their first edges.
    free: Vec<u32>,
    /// The first edge of each bucket. The number of buckets is a power of two.
    buckets: Vec<u32>,
    /// By slot, the reader's first edge.
    firsts: Table,
    /// A bit for each size of region that has ever been read.
    pub levels: u32,
}

clone_fields!([] Readers: edges, free, buckets, firsts, levels);

#[derive(Clone, Copy)]
struct Edge {
    key: Key,
    /// [`NONE`] if it is not in use.
    reader: u32,
    /// Its neighbours in its bucket.
    previous: u32,
    next: u32,
}

const UNUSED: Edge = Edge { key: Key(0), reader: NONE, previous: NONE, next: NONE };

/// The size class for `edges` edges, and the length of that class's runs. Each length up to 16 is a class. Beyond that
/// there are eight classes to each doubling, so less than an eighth of a run is unused.
fn size_class(edges: usize) -> (usize, usize) {
    let shift = edges.ilog2().saturating_sub(3);
    let steps = edges.div_ceil(1 << shift);
    (8 * shift as usize + steps, steps << shift)
}

impl Default for Readers {
    fn default() -> Self {
        Self { edges: Vec::new(), free: Vec::new(), buckets: vec![NONE], firsts: Table::new(EDGE_NUMBER), levels: 0 }
    }
}

impl Readers {
    /// Neighbouring slots get neighbouring buckets, so a pass over many changes stays in the cache.
    #[inline]
    fn bucket(&self, Key(key): Key) -> usize {
        key.wrapping_add((key >> 24).wrapping_mul(0x9e37_79b9)) as usize & (self.buckets.len() - 1)
    }

    /// The slot of each reader of `key`, once for each read, in no order.
    #[inline]
    pub fn of(&self, key: Key) -> impl Iterator<Item = u32> {
        let mut at = self.buckets[self.bucket(key)];
        let edges = iter::from_fn(move || self.edges.get(at as usize).inspect(|edge| at = edge.next));
        edges.filter(move |edge| edge.key == key).map(|edge| edge.reader)
    }

    /// Roughly how many reads there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.edges.len()
    }

    /// Every read, as its key and its reader's slot, in no order.
    #[inline]
    pub fn all(&self) -> impl Iterator<Item = (Key, u32)> {
        self.edges.iter().filter(|edge| edge.reader != NONE).map(|edge| (edge.key, edge.reader))
    }

    /// What the call for `slot` has read.
    #[inline]
    pub fn keys_of(&self, slot: u32) -> impl Iterator<Item = Key> {
        let run = self.edges.get(self.first(slot) as usize..).unwrap_or_default();
        run.iter().take_while(move |edge| edge.reader == slot).map(|edge| edge.key)
    }

    /// Whether `keys` are what the call for `slot` has read.
    #[inline]
    pub fn has_read(&self, slot: u32, keys: &[Key]) -> bool {
        let run = self.edges.get(self.first(slot) as usize..).unwrap_or_default();
        run.split_at_checked(keys.len()).is_some_and(|(ours, rest)| {
            rest.first().is_none_or(|edge| edge.reader != slot)
                && iter::zip(ours, keys).all(|(edge, &key)| (edge.key == key) & (edge.reader == slot))
        })
    }

    /// Starts to load what [`keys_of`](Self::keys_of) needs for these slots.
    pub fn prefetch_keys(&self, slots: impl Iterator<Item = u32>) {
        for edge in slots.map(|slot| self.edges.as_ptr().wrapping_add(self.first(slot) as usize)) {
            prefetch(edge);
            prefetch(edge.wrapping_byte_add(64));
        }
    }

    /// Starts to load what [`of`](Self::of) needs for `key`.
    #[inline]
    pub fn prefetch(&self, key: Key) {
        prefetch(self.edges.as_ptr().wrapping_add(self.buckets[self.bucket(key)] as usize));
    }

    #[inline]
    fn first(&self, slot: u32) -> u32 {
        self.firsts.of().get(slot).copied().unwrap_or(NONE)
    }

    pub(super) fn set(&mut self, slot: u32, keys: &[Key]) {
        keys.iter().for_each(|&key| prefetch(&self.buckets[self.bucket(key)]));
        let (old, mut len) = (self.first(slot), 0);
        while self.edges.get(old as usize + len).is_some_and(|edge| edge.reader == slot) {
            self.unlink(old + len as u32);
            len += 1;
        }
        if len > 0 {
            self.edges[old as usize].next = mem::replace(&mut self.free[size_class(len).0], old);
        }
        if keys.is_empty() {
            return drop(self.firsts.remove(slot));
        }
        let first = self.take_run(keys.len());
        (first..).zip(keys).for_each(|(number, &key)| self.link(number, key, slot));
        self.firsts.insert(slot, Owned::new(&mut MaybeUninit::uninit(), first, EDGE_NUMBER));
    }

    /// Moves the reads to new memory, if few of the readers below `slots` are left.
    pub(super) fn shrink(&mut self, slots: u32) {
        if self.firsts.shrink() {
            let old = mem::replace(self, Self { levels: self.levels, ..Self::default() });
            (0..slots).for_each(|slot| self.set(slot, &Vec::from_iter(old.keys_of(slot))));
        }
    }

    fn unlink(&mut self, number: u32) {
        let Edge { key, previous, next, .. } = mem::replace(&mut self.edges[number as usize], UNUSED);
        let bucket = self.bucket(key);
        *self.edges.get_mut(previous as usize).map_or(&mut self.buckets[bucket], |edge| &mut edge.next) = next;
        self.edges.get_mut(next as usize).into_iter().for_each(|edge| edge.previous = previous);
    }

    fn link(&mut self, number: u32, key: Key, reader: u32) {
        let bucket = self.bucket(key);
        let next = mem::replace(&mut self.buckets[bucket], number);
        self.edges.get_mut(next as usize).into_iter().for_each(|edge| edge.previous = number);
        self.edges[number as usize] = Edge { key, reader, previous: NONE, next };
    }

    /// Takes a free run for `edges` edges, and returns its first. Growing by an eighth keeps the spare room small.
    fn take_run(&mut self, edges: usize) -> u32 {
        let ((class, len), end) = (size_class(edges), self.edges.len());
        self.free.resize(self.free.len().max(class + 1), NONE);
        if let Some(first) = self.edges.get(self.free[class] as usize) {
            return mem::replace(&mut self.free[class], first.next);
        }
        if end + len > self.edges.capacity() {
            self.edges.reserve_exact(end / 8 + len + 16);
        }
        self.edges.resize(end + len, UNUSED);
        // Each further edge in a bucket costs a cache miss. The buckets take at most 6 bytes an edge.
        if 3 * (end + len) > 4 * self.buckets.len() {
            self.buckets = vec![NONE; (3 * (end + len)).next_power_of_two() / 4];
            for number in 0..end as u32 {
                let Edge { key, reader, .. } = self.edges[number as usize];
                if reader != NONE {
                    self.link(number, key, reader);
                }
            }
        }
        end as u32
    }
}
