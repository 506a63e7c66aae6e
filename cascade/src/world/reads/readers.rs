//! Which calls of one derived rule have read which keys. A call is known by its subject's slot.
//!
//! Each read is an edge in two lists: its reader's, and that of a bucket of keys. An edge takes 20 bytes, and the
//! heads of its lists at most 8 more.

use std::{iter, mem::MaybeUninit};

use super::Key;
use crate::{
    base::{ByHash, NONE, clone_fields},
    storage::{Owned, Shape, Table, prefetch},
};

const EDGE_NUMBER: &Shape = &Shape::of::<u32, ByHash>();

pub(crate) struct Readers {
    edges: Vec<Edge>,
    /// The first edge that is not in use. Those are linked by `sibling`.
    free: u32,
    /// The first edge of each bucket. Their number is a power of two.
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
    reader: u32,
    /// Its neighbours in its bucket.
    previous: u32,
    next: u32,
    /// The reader's next read.
    sibling: u32,
}

impl Default for Readers {
    fn default() -> Self {
        Self { edges: Vec::new(), free: NONE, buckets: vec![NONE], firsts: Table::new(EDGE_NUMBER), levels: 0 }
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
        let edges = self.list(self.buckets[self.bucket(key)], |edge| edge.next);
        edges.filter(move |edge| edge.key == key).map(|edge| edge.reader)
    }

    /// What the call for `slot` has read.
    #[inline]
    pub fn keys_of(&self, slot: u32) -> impl Iterator<Item = Key> {
        self.list(self.first(slot), |edge| edge.sibling).map(|edge| edge.key)
    }

    /// Starts to load what [`keys_of`](Self::keys_of) needs for these slots.
    pub fn prefetch_keys(&self, slots: impl Iterator<Item = u32>) {
        for edge in slots.map(|slot| self.edges.as_ptr().wrapping_add(self.first(slot) as usize)) {
            // A reader's edges are made last to first, mostly side by side.
            prefetch(edge);
            prefetch(edge.wrapping_byte_sub(64));
        }
    }

    /// Likewise for [`of`](Self::of).
    pub fn prefetch_readers(&self, keys: impl Iterator<Item = Key>) {
        keys.for_each(|key| prefetch(self.edges.as_ptr().wrapping_add(self.buckets[self.bucket(key)] as usize)));
    }

    #[inline]
    fn first(&self, slot: u32) -> u32 {
        self.firsts.of().get(slot).copied().unwrap_or(NONE)
    }

    #[inline]
    fn list(&self, mut at: u32, next: impl Fn(&Edge) -> u32) -> impl Iterator<Item = &Edge> {
        iter::from_fn(move || self.edges.get(at as usize).inspect(|edge| at = next(edge)))
    }

    pub(super) fn set(&mut self, slot: u32, keys: &[Key]) {
        let mut old = self.first(slot);
        while old != NONE {
            old = self.remove(old);
        }
        match keys.iter().rev().fold(NONE, |sibling, &key| self.add(key, slot, sibling)) {
            NONE => _ = self.firsts.remove(slot),
            first => _ = self.firsts.insert(slot, Owned::new(&mut MaybeUninit::uninit(), first, EDGE_NUMBER)),
        }
    }

    /// Moves the reads to new memory, if few of the readers below `slots` are left.
    pub(super) fn shrink(&mut self, slots: u32) {
        if self.firsts.shrink() {
            let old = std::mem::replace(self, Self { levels: self.levels, ..Self::default() });
            (0..slots).for_each(|slot| self.set(slot, &Vec::from_iter(old.keys_of(slot))));
        }
    }

    /// Returns its sibling.
    fn remove(&mut self, number: u32) -> u32 {
        let Edge { key, previous, next, sibling, .. } = self.edges[number as usize];
        let bucket = self.bucket(key);
        *self.edges.get_mut(previous as usize).map_or(&mut self.buckets[bucket], |edge| &mut edge.next) = next;
        self.edges.get_mut(next as usize).into_iter().for_each(|edge| edge.previous = previous);
        self.edges[number as usize].sibling = std::mem::replace(&mut self.free, number);
        sibling
    }

    fn add(&mut self, key: Key, reader: u32, sibling: u32) -> u32 {
        let (edge, mut number) = (Edge { key, reader, previous: NONE, next: NONE, sibling }, self.free);
        if let Some(free) = self.edges.get_mut(number as usize) {
            self.free = std::mem::replace(free, edge).sibling;
        } else {
            self.make_room();
            number = self.edges.len() as u32;
            self.edges.push(edge);
        }
        self.link(number);
        number
    }

    fn link(&mut self, number: u32) {
        let bucket = self.bucket(self.edges[number as usize].key);
        let next = std::mem::replace(&mut self.buckets[bucket], number);
        self.edges.get_mut(next as usize).into_iter().for_each(|edge| edge.previous = number);
        let edge = &mut self.edges[number as usize];
        (edge.previous, edge.next) = (NONE, next);
    }

    /// For one more edge, while all are in use. Growing by an eighth keeps the spare room small.
    fn make_room(&mut self) {
        let len = self.edges.len();
        if len == self.edges.capacity() {
            self.edges.reserve_exact(len / 8 + 16);
        }
        if len >= 2 * self.buckets.len() {
            self.buckets = vec![NONE; 2 * self.buckets.len()];
            (0..len as u32).for_each(|number| self.link(number));
        }
    }
}
