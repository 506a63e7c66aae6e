//! Sets of slots, combined a leaf of 32 at a time.

use crate::{Output, State, link::NONE, world::SlotSet};

/// A set of slots.
pub trait Filter: Copy {
    /// A bound on its size, or `None` if it cannot list its members.
    fn size(&self) -> Option<usize>;

    /// Its members among the slots from `32 * leaf` on.
    fn bits(&self, leaf: u32) -> u32;

    /// If it has a size: the first leaf from `leaf` on that may have members, or [`NONE`].
    fn first_leaf(&self, _leaf: u32) -> u32 {
        NONE
    }
}

/// Every slot.
#[derive(Clone, Copy)]
pub struct All;

impl Filter for All {
    #[inline]
    fn size(&self) -> Option<usize> {
        None
    }

    #[inline]
    fn bits(&self, _: u32) -> u32 {
        u32::MAX
    }
}

/// The holders of an output. One that the schema does not know has none.
#[derive(Clone, Copy)]
pub struct Holders<'a>(Option<&'a SlotSet>);

impl<'a> Holders<'a> {
    #[inline]
    pub(super) fn of<S: Output>(state: State<'a>) -> Self {
        Self(state.world.store::<S>().map(|store| store.holders.all()))
    }
}

impl Filter for Holders<'_> {
    #[inline]
    fn size(&self) -> Option<usize> {
        Some(self.0.map_or(0, SlotSet::len))
    }

    #[inline]
    fn bits(&self, leaf: u32) -> u32 {
        self.0.map_or(0, |slots| slots.leaf(leaf))
    }

    #[inline]
    fn first_leaf(&self, leaf: u32) -> u32 {
        self.0.map_or(NONE, |slots| slots.first_leaf(leaf))
    }
}

/// All but the holders of an output.
#[derive(Clone, Copy)]
pub struct Not<'a>(pub(super) Holders<'a>);

impl Filter for Not<'_> {
    #[inline]
    fn size(&self) -> Option<usize> {
        None
    }

    #[inline]
    fn bits(&self, leaf: u32) -> u32 {
        !self.0.bits(leaf)
    }
}

/// The holders of any of `N` outputs.
#[derive(Clone, Copy)]
pub struct Any<'a, const N: usize>(pub(super) [Holders<'a>; N]);

impl<const N: usize> Filter for Any<'_, N> {
    #[inline]
    fn size(&self) -> Option<usize> {
        self.0.iter().map(Filter::size).sum()
    }

    #[inline]
    fn bits(&self, leaf: u32) -> u32 {
        self.0.iter().fold(0, |bits, holders| bits | holders.bits(leaf))
    }

    #[inline]
    fn first_leaf(&self, leaf: u32) -> u32 {
        self.0.iter().map(|holders| holders.first_leaf(leaf)).min().unwrap_or(NONE)
    }
}

/// An intersection, which the smaller side lists.
#[derive(Clone, Copy)]
pub struct Both<A, B> {
    sides: (A, B),
    size: Option<usize>,
    first_lists: bool,
}

impl<A: Filter, B: Filter> Both<A, B> {
    #[inline]
    pub(super) fn new(a: A, b: B) -> Self {
        let first_lists = a.size().unwrap_or(usize::MAX) <= b.size().unwrap_or(usize::MAX);
        Self { sides: (a, b), size: if first_lists { a.size() } else { b.size() }, first_lists }
    }
}

impl<A: Filter, B: Filter> Filter for Both<A, B> {
    #[inline]
    fn size(&self) -> Option<usize> {
        self.size
    }

    #[inline]
    fn bits(&self, leaf: u32) -> u32 {
        self.sides.0.bits(leaf) & self.sides.1.bits(leaf)
    }

    #[inline]
    fn first_leaf(&self, leaf: u32) -> u32 {
        if self.first_lists { self.sides.0.first_leaf(leaf) } else { self.sides.1.first_leaf(leaf) }
    }
}
