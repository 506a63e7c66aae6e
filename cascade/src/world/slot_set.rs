//! An ordered set of slots that is small when it is sparse.

use std::mem::MaybeUninit;

use crate::{
    base::{Bitset, ByHash, NONE},
    storage::{Owned, Shape, Table, TableOf},
};

const LEAF: &Shape = &Shape::of::<u32, ByHash>(None);

/// A plain bitset for each output would take outputs x entities bits, so only the 32-bit *leaves*
/// that are not empty are stored.
pub(crate) struct SlotSet {
    leaves: Table,
    present: Bitset,
    len: usize,
}

impl SlotSet {
    pub fn new() -> Self {
        Self { leaves: Table::new(LEAF), present: Bitset::default(), len: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds a slot that is absent.
    #[inline]
    pub fn insert(&mut self, slot: u32) {
        let bit = 1 << (slot % 32);
        if let Some(leaf) = self.leaves.get_mut::<u32>(slot / 32) {
            *leaf |= bit;
        } else {
            self.add_leaf(slot / 32, bit);
        }
        self.len += 1;
    }

    #[inline(never)]
    fn add_leaf(&mut self, leaf: u32, bits: u32) {
        self.leaves.insert(leaf, Owned::new(&mut MaybeUninit::<u32>::uninit(), bits, LEAF));
        self.present.insert(leaf);
    }

    /// Removes a slot that is present.
    #[inline]
    pub fn remove(&mut self, slot: u32) {
        let leaf = self.leaves.get_mut::<u32>(slot / 32).expect("the slot is present");
        *leaf &= !(1 << (slot % 32));
        if *leaf == 0 {
            self.drop_leaf(slot / 32);
        }
        self.len -= 1;
    }

    #[inline(never)]
    fn drop_leaf(&mut self, leaf: u32) {
        self.leaves.remove(leaf);
        self.present.remove(leaf);
    }

    /// The members among the slots from `32 * leaf` on.
    #[inline]
    pub fn leaf(&self, leaf: u32) -> u32 {
        self.leaves().get(leaf).copied().unwrap_or(0)
    }

    /// What [`leaf`](Self::leaf) reads, in a form that a loop can keep in registers.
    #[inline]
    pub fn leaves(&self) -> TableOf<'_, u32> {
        self.leaves.of()
    }

    /// Which of the leaves from `64 * branch` on are not empty.
    #[inline]
    pub fn branch(&self, branch: u32) -> u64 {
        self.present.word(branch)
    }

    /// The first leaf from `leaf` on that is not empty, or [`NONE`].
    #[inline]
    pub fn first_leaf(&self, leaf: u32) -> u32 {
        self.present.first_from(leaf)
    }

    /// The members from `slot` on, in order.
    #[inline]
    pub fn from(&self, slot: u32) -> Slots<'_> {
        Slots { set: self, leaf: slot / 32, bits: self.leaf(slot / 32) & u32::MAX << (slot % 32) }
    }
}

/// Iterates over a [`SlotSet`].
#[derive(Clone)]
pub(crate) struct Slots<'a> {
    set: &'a SlotSet,
    leaf: u32,
    /// What is left of the leaf.
    bits: u32,
}

impl Iterator for Slots<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        if self.bits == 0 {
            self.leaf = Some(self.set.first_leaf(self.leaf + 1)).filter(|&leaf| leaf != NONE)?;
            self.bits = self.set.leaf(self.leaf);
        }
        let bit = self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(self.leaf * 32 + bit)
    }
}
