//! Sets of slots, combined a block of 64 slots or a group of 64 blocks at a time.

use crate::{
    Output, State,
    base::NONE,
    world::{SlotSet, Store},
};

/// A set of slots.
pub trait Filter: Copy {
    /// Whether it can list its members.
    const LISTS: bool = false;

    /// An upper bound on the number of members.
    #[inline]
    fn size(&self) -> usize {
        usize::MAX
    }

    /// Its members among the slots from `64 * block` on.
    fn bits(&self, block: u32) -> u64;

    /// Whether the set has `slot`. It may skip the tests that fetching the slot's values makes anyway.
    #[inline]
    fn admits(&self, slot: u32) -> bool {
        self.bits(slot / 64) >> (slot % 64) & 1 == 1
    }

    /// Which of the blocks from `64 * group` on may have members.
    #[inline]
    fn blocks(&self, _group: u32) -> u64 {
        u64::MAX
    }

    /// The first block from `block` on that may have members, or [`NONE`]. Meaningful only if `LISTS`.
    fn first_block(&self, _block: u32) -> u32 {
        NONE
    }
}

/// Every slot.
#[derive(Clone, Copy)]
pub struct All;

impl Filter for All {
    #[inline]
    fn bits(&self, _: u32) -> u64 {
        u64::MAX
    }
}

/// The holders of an output. An output that the schema does not know has none.
///
/// `FETCHED` tells that the query gives the output's value.
#[derive(Clone, Copy)]
pub struct Holders<'a, const FETCHED: bool = false> {
    set: Option<&'a SlotSet>,
    array: &'a [u64],
}

impl<'a, const FETCHED: bool> Holders<'a, FETCHED> {
    #[inline]
    pub(super) fn of<S: Output>(state: State<'a>) -> Self {
        Self::in_store(state.world.store::<S>())
    }

    #[inline]
    pub(super) fn in_store(store: Option<&'a Store>) -> Self {
        let set = store.map(|store| store.holders.all());
        Self { set, array: set.map_or(&[], SlotSet::array) }
    }
}

impl<const FETCHED: bool> Filter for Holders<'_, FETCHED> {
    const LISTS: bool = true;

    #[inline]
    fn size(&self) -> usize {
        self.set.map_or(0, SlotSet::len)
    }

    #[inline]
    fn bits(&self, block: u32) -> u64 {
        self.array.get(block as usize).copied().unwrap_or_else(|| self.set.map_or(0, |slots| slots.block(block)))
    }

    #[inline]
    fn admits(&self, slot: u32) -> bool {
        FETCHED || self.bits(slot / 64) >> (slot % 64) & 1 == 1
    }

    #[inline]
    fn blocks(&self, group: u32) -> u64 {
        self.set.map_or(0, |slots| slots.group(group))
    }

    #[inline]
    fn first_block(&self, block: u32) -> u32 {
        self.set.map_or(NONE, |slots| slots.first_block(block))
    }
}

/// All but the holders of an output.
#[derive(Clone, Copy)]
pub struct Not<'a>(pub(super) Holders<'a>);

impl Filter for Not<'_> {
    #[inline]
    fn bits(&self, block: u32) -> u64 {
        !self.0.bits(block)
    }
}

/// The holders of any of `N` outputs.
#[derive(Clone, Copy)]
pub struct Any<'a, const N: usize>(pub(super) [Holders<'a>; N]);

impl<const N: usize> Filter for Any<'_, N> {
    const LISTS: bool = true;

    #[inline]
    fn size(&self) -> usize {
        self.0.iter().map(Filter::size).sum()
    }

    #[inline]
    fn bits(&self, block: u32) -> u64 {
        self.0.iter().fold(0, |bits, holders| bits | holders.bits(block))
    }

    #[inline]
    fn blocks(&self, group: u32) -> u64 {
        self.0.iter().fold(0, |blocks, holders| blocks | holders.blocks(group))
    }

    #[inline]
    fn first_block(&self, block: u32) -> u32 {
        self.0.iter().map(|holders| holders.first_block(block)).min().unwrap_or(NONE)
    }
}

/// An intersection. The smaller side lists the candidates.
#[derive(Clone, Copy)]
pub struct Both<A, B>(pub(super) A, pub(super) B);

impl<A: Filter, B: Filter> Filter for Both<A, B> {
    const LISTS: bool = A::LISTS || B::LISTS;

    #[inline]
    fn size(&self) -> usize {
        self.0.size().min(self.1.size())
    }

    #[inline]
    fn bits(&self, block: u32) -> u64 {
        self.0.bits(block) & self.1.bits(block)
    }

    #[inline]
    fn admits(&self, slot: u32) -> bool {
        self.0.admits(slot) && self.1.admits(slot)
    }

    #[inline]
    fn blocks(&self, group: u32) -> u64 {
        self.0.blocks(group) & self.1.blocks(group)
    }

    #[inline]
    fn first_block(&self, block: u32) -> u32 {
        if self.0.size() <= self.1.size() { self.0.first_block(block) } else { self.1.first_block(block) }
    }
}
