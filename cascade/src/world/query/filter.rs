//! Sets of slots, combined a leaf of 32 slots or a branch of 64 leaves at a time.

use crate::{Output, State, base::NONE, storage::TableOf, world::SlotSet};

/// A set of slots.
pub trait Filter: Copy {
    /// Whether it can list its members.
    const LISTS: bool = false;

    /// A bound on its size.
    #[inline]
    fn size(&self) -> usize {
        usize::MAX
    }

    /// Its members among the slots from `32 * leaf` on.
    fn bits(&self, leaf: u32) -> u32;

    /// Which of the leaves from `64 * branch` on may have members.
    #[inline]
    fn leaves(&self, _branch: u32) -> u64 {
        u64::MAX
    }

    /// If it lists: the first leaf from `leaf` on that may have members, or [`NONE`].
    fn first_leaf(&self, _leaf: u32) -> u32 {
        NONE
    }
}

/// Every slot.
#[derive(Clone, Copy)]
pub struct All;

impl Filter for All {
    #[inline]
    fn bits(&self, _: u32) -> u32 {
        u32::MAX
    }
}

/// The holders of an output. One that the schema does not know has none.
#[derive(Clone, Copy)]
pub struct Holders<'a>(Option<(&'a SlotSet, TableOf<'a, u32>)>);

impl<'a> Holders<'a> {
    #[inline]
    pub(super) fn of<S: Output>(state: State<'a>) -> Self {
        let slots = state.world.store::<S>().map(|store| store.holders.all());
        Self(slots.map(|slots| (slots, slots.leaves())))
    }
}

impl Filter for Holders<'_> {
    const LISTS: bool = true;

    #[inline]
    fn size(&self) -> usize {
        self.0.map_or(0, |(slots, _)| slots.len())
    }

    #[inline]
    fn bits(&self, leaf: u32) -> u32 {
        self.0.and_then(|(_, leaves)| leaves.get(leaf)).copied().unwrap_or(0)
    }

    #[inline]
    fn leaves(&self, branch: u32) -> u64 {
        self.0.map_or(0, |(slots, _)| slots.branch(branch))
    }

    #[inline]
    fn first_leaf(&self, leaf: u32) -> u32 {
        self.0.map_or(NONE, |(slots, _)| slots.first_leaf(leaf))
    }
}

/// All but the holders of an output.
#[derive(Clone, Copy)]
pub struct Not<'a>(pub(super) Holders<'a>);

impl Filter for Not<'_> {
    #[inline]
    fn bits(&self, leaf: u32) -> u32 {
        !self.0.bits(leaf)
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
    fn bits(&self, leaf: u32) -> u32 {
        self.0.iter().fold(0, |bits, holders| bits | holders.bits(leaf))
    }

    #[inline]
    fn leaves(&self, branch: u32) -> u64 {
        self.0.iter().fold(0, |leaves, holders| leaves | holders.leaves(branch))
    }

    #[inline]
    fn first_leaf(&self, leaf: u32) -> u32 {
        self.0.iter().map(|holders| holders.first_leaf(leaf)).min().unwrap_or(NONE)
    }
}

/// An intersection, which the smaller side lists.
#[derive(Clone, Copy)]
pub struct Both<A, B>(pub(super) A, pub(super) B);

impl<A: Filter, B: Filter> Filter for Both<A, B> {
    const LISTS: bool = A::LISTS || B::LISTS;

    #[inline]
    fn size(&self) -> usize {
        self.0.size().min(self.1.size())
    }

    #[inline]
    fn bits(&self, leaf: u32) -> u32 {
        self.0.bits(leaf) & self.1.bits(leaf)
    }

    #[inline]
    fn leaves(&self, branch: u32) -> u64 {
        self.0.leaves(branch) & self.1.leaves(branch)
    }

    #[inline]
    fn first_leaf(&self, leaf: u32) -> u32 {
        if self.0.size() <= self.1.size() { self.0.first_leaf(leaf) } else { self.1.first_leaf(leaf) }
    }
}
