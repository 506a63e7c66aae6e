//! An ordered set of slots that is small when it is sparse.

use std::mem::MaybeUninit;

use crate::{
    base::{Bitset, ByHash, NONE, clone_fields},
    storage::{Owned, Shape, Table},
};

const HALF: &Shape = &Shape::of::<u32, ByHash>();

/// A set may keep this many blocks in its array, and [`BLOCKS_PER_MEMBER`] more for each member.
const FREE_BLOCKS: usize = 256;
const BLOCKS_PER_MEMBER: usize = 2;

/// A set of slots, read by the *block* of 64 slots and the *group* of 64 blocks.
///
/// A plain bitset for each output would take outputs x entities bits, so the array grows only while
/// the set is dense enough. Of the blocks beyond it, only the halves that are not empty are stored.
pub(crate) struct SlotSet {
    array: Vec<u64>,
    len: usize,
    /// The blocks that are not empty.
    occupied: Bitset,
    /// One more than the greatest block so far.
    span: usize,
    /// The blocks beyond the array, by `slot / 32`. Each has about one member, and a `u64` would double the cell.
    halves: Table,
}

clone_fields!([] SlotSet: array, len, occupied, span, halves);

impl SlotSet {
    pub fn new() -> Self {
        Self { array: Vec::new(), len: 0, occupied: Bitset::default(), span: 0, halves: Table::new(HALF) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// A copy without the memory that former members have left unused.
    pub fn smallest_copy(&self) -> Self {
        let mut copy = Self::new();
        self.from(0).for_each(|slot| copy.insert(slot));
        copy
    }

    /// A quick test for equal members. It returns `false` for any non-empty set with more than one block.
    #[inline]
    pub fn is_known_to_equal(&self, other: &Self) -> bool {
        self.len == other.len
            && (self.len == 0
                || self.halves.is_empty()
                    && matches!((&*self.array, &*other.array), ([ours], [theirs]) if ours == theirs))
    }

    /// Adds a slot that is absent.
    #[inline]
    pub fn insert(&mut self, slot: u32) {
        self.len += 1;
        match self.array.get_mut(slot as usize / 64) {
            Some(bits) if *bits != 0 => *bits |= 1 << (slot % 64),
            _ => self.insert_in_new_or_sparse_block(slot),
        }
    }

    #[inline(never)]
    fn insert_in_new_or_sparse_block(&mut self, slot: u32) {
        let block = slot as usize / 64;
        self.span = self.span.max(block + 1);
        if block >= self.array.len() && self.span <= FREE_BLOCKS + BLOCKS_PER_MEMBER * self.len {
            self.extend_array();
        }
        self.occupied.insert(slot / 64);
        if let Some(bits) = self.array.get_mut(block) {
            *bits |= 1 << (slot % 64);
        } else if let Some(bits) = self.halves.get_mut::<u32>(slot / 32) {
            *bits |= 1 << (slot % 32);
        } else {
            self.halves.insert(slot / 32, Owned::new(&mut MaybeUninit::<u32>::uninit(), 1 << (slot % 32), HALF));
        }
    }

    /// Moves every block into the array.
    fn extend_array(&mut self) {
        let first = self.array.len() as u32;
        self.array.resize(self.span, 0);
        for block in self.occupied.iter_from(first) {
            self.array[block as usize] = self.sparse_block(block);
            (2 * block..2 * block + 2).for_each(|half| drop(self.halves.remove(half)));
        }
    }

    /// Removes a slot that is present.
    #[inline]
    pub fn remove(&mut self, slot: u32) {
        self.len -= 1;
        let left = match self.array.get_mut(slot as usize / 64) {
            Some(bits) => {
                *bits &= !(1 << (slot % 64));
                *bits
            }
            None => self.remove_from_sparse_block(slot),
        };
        if left == 0 {
            self.occupied.remove(slot / 64);
        }
    }

    /// Returns what is left of the block.
    #[inline(never)]
    fn remove_from_sparse_block(&mut self, slot: u32) -> u64 {
        let bits = self.halves.get_mut::<u32>(slot / 32).expect("the slot is present");
        *bits &= !(1 << (slot % 32));
        if *bits == 0 {
            self.halves.remove(slot / 32);
        }
        self.sparse_block(slot / 64)
    }

    /// The members among the slots from `64 * block` on.
    #[inline]
    pub fn block(&self, block: u32) -> u64 {
        match self.array.get(block as usize) {
            Some(&bits) => bits,
            None => self.sparse_block(block),
        }
    }

    /// The first blocks, or all of them if the set is dense. A loop can keep this in registers.
    #[inline]
    pub fn array(&self) -> &[u64] {
        &self.array
    }

    #[inline(never)]
    fn sparse_block(&self, block: u32) -> u64 {
        if !self.occupied.contains(block) {
            return 0;
        }
        let half = |half: u32| self.halves.of::<u32>().get(half).map_or(0, |&bits| u64::from(bits));
        half(2 * block) | half(2 * block + 1) << 32
    }

    /// Which of the blocks from `64 * group` on are not empty.
    #[inline]
    pub fn group(&self, group: u32) -> u64 {
        self.occupied.word(group)
    }

    /// The first block from `block` on that is not empty, or [`NONE`].
    #[inline]
    pub fn first_block(&self, block: u32) -> u32 {
        self.occupied.first_from(block)
    }

    /// The members from `slot` on, in order.
    #[inline]
    pub fn from(&self, slot: u32) -> Slots<'_> {
        Slots { set: self, block: slot / 64, bits: self.block(slot / 64) & u64::MAX << (slot % 64) }
    }
}

/// Iterates over a [`SlotSet`].
#[derive(Clone)]
pub(crate) struct Slots<'a> {
    set: &'a SlotSet,
    block: u32,
    /// What is left of the block.
    bits: u64,
}

impl Iterator for Slots<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        if self.bits == 0 {
            self.block = Some(self.set.first_block(self.block + 1)).filter(|&block| block != NONE)?;
            self.bits = self.set.block(self.block);
        }
        let bit = self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(self.block * 64 + bit)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_set_agrees_with_a_tree_as_it_fills_and_empties() {
        for span in [100, 200_000, 1 << 24] {
            let (mut set, mut model, mut random) = (SlotSet::new(), BTreeSet::new(), 1_u64);
            for step in 0..6_000 {
                random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                let slot = (random >> 33) as u32 % span;
                match model.range(slot..).next().copied() {
                    Some(member) if step % 4 == 0 || step > 4_000 => {
                        model.remove(&member);
                        set.remove(member);
                    }
                    // A neighbour, so that sparse blocks get both halves.
                    next => {
                        let slot = next.filter(|_| step % 4 == 1).map_or(slot, |member| member ^ 33);
                        if model.insert(slot) {
                            set.insert(slot);
                        }
                    }
                }
                assert!(set.from(slot).take(3).eq(model.range(slot..).take(3).copied()));
            }
            assert!(set.len() == model.len() && set.from(0).eq(model));
            assert_eq!(set.array.len() == set.span, span < 1 << 24);
        }
    }
}
