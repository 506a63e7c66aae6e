//! Tells at once that a hash table lacks a key, in all but a few cases.
//!
//! Rules often ask for an output that few entities have. A probe for an absent key ends at an unpredictable cell.

use std::iter;

use super::hashed;
use crate::storage::memory::Memory;

/// A byte for each cell. Each key whose home is that cell sets one of its bits.
#[derive(Default)]
pub(super) struct Filter(Box<[u8]>);

impl Filter {
    pub fn new(cells: usize) -> Self {
        Self(vec![0; cells].into())
    }

    #[inline]
    pub fn may_have(&self, memory: &Memory, key: u32) -> bool {
        self.0.get(hashed::home(memory, key)).is_some_and(|bits| bits & bit(memory, key) != 0)
    }

    #[inline]
    pub fn add(&mut self, memory: &Memory, key: u32) {
        self.0[hashed::home(memory, key)] |= bit(memory, key);
    }

    /// Call after removing `key`. Other keys may share its bit, so the byte is rebuilt from the keys with that home.
    pub fn forget(&mut self, memory: &Memory, key: u32) {
        let home = hashed::home(memory, key);
        let cells = iter::successors(Some(home), |&cell| Some(hashed::next(memory, cell)));
        let keys = cells.map_while(|cell| hashed::key_in(memory, cell));
        let at_home = keys.filter(|&other| hashed::home(memory, other) == home);
        self.0[home] = at_home.fold(0, |bits, other| bits | bit(memory, other));
    }
}

/// The key's bit in its byte, chosen by the three hash bits that follow the bits of the home cell.
#[inline]
fn bit(memory: &Memory, key: u32) -> u8 {
    1 << (hashed::position(memory, key) >> 29 & 7)
}
