//! Reads an array table 64 keys at a time.

use std::{marker::PhantomData, ptr::NonNull};

/// The values of 64 consecutive keys.
pub struct Block<'a, T> {
    /// Valid at the positions that are present.
    values: *const T,
    /// Kept inverted, so that testing a whole set against it is one instruction.
    absent: u64,
    value: PhantomData<&'a T>,
}

impl<'a, T> Block<'a, T> {
    pub const EMPTY: Self = Self { values: std::ptr::null(), absent: u64::MAX, value: PhantomData };

    /// # Safety
    ///
    /// Each position in `present` holds a `T` of a table that stays borrowed during `'a`.
    #[inline]
    pub(super) unsafe fn new(values: NonNull<T>, present: u64) -> Self {
        Self { values: values.as_ptr(), absent: !present, value: PhantomData }
    }

    /// A block with at most this value, at `position`, which counts modulo 64.
    #[inline]
    pub(super) fn of_one(value: Option<&'a T>, position: u32) -> Self {
        value.map_or(Self::EMPTY, |value| {
            let values = std::ptr::from_ref(value).wrapping_sub(position as usize % 64);
            Self { values, absent: !(1 << (position % 64)), value: PhantomData }
        })
    }

    /// # Safety
    ///
    /// The position is present.
    #[inline]
    unsafe fn value(self, position: u32) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { &*self.values.wrapping_add(position as usize) }
    }

    /// A bit for each position that has a value.
    #[inline]
    pub fn present(self) -> u64 {
        !self.absent
    }

    /// Whether each position in `set` has a value.
    #[inline]
    pub fn has_all(self, set: u64) -> bool {
        self.absent & set == 0
    }

    /// The value at `position`, which counts modulo 64.
    #[inline]
    pub fn get(self, position: u32) -> Option<&'a T> {
        let position = position % 64;
        if self.absent >> position & 1 == 1 {
            return None;
        }
        // SAFETY: the position is present.
        Some(unsafe { self.value(position) })
    }

    /// The value at `position`. Panics unless the block [has all](Self::has_all) the positions in that position's set.
    ///
    /// That test is the same for each position, so the compiler moves it out of a loop.
    #[inline]
    pub fn at(self, position: Position) -> &'a T {
        assert!(self.has_all(position.set), "the block has the whole set");
        // SAFETY: the position is in its set, and so present.
        unsafe { self.value(position.index) }
    }

    /// All the values, if none is missing.
    #[inline]
    pub fn full(self) -> Option<&'a [T; 64]> {
        // SAFETY: each position is present.
        if self.absent == 0 { Some(unsafe { &*self.values.cast() }) } else { None }
    }
}

crate::base::copy!([T] Block<'_, T>);

// SAFETY: it is a shared borrow of a table, which is `Sync`.
unsafe impl<T> Send for Block<'_, T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Block<'_, T> {}

/// A position in a block, with a set of positions that it is known to be in.
#[derive(Clone, Copy)]
pub struct Position {
    index: u32,
    set: u64,
}

impl Position {
    /// All 64 positions, as a counted loop that the compiler can vectorise.
    #[inline]
    pub fn all() -> impl Iterator<Item = Self> {
        (0..64).map(|index| Self { index, set: u64::MAX })
    }

    /// Below 64.
    #[inline]
    pub fn index(self) -> u32 {
        self.index
    }
}

/// The positions of a set, lowest first.
#[derive(Clone, Copy)]
pub struct Positions {
    set: u64,
    left: u64,
}

impl Positions {
    #[inline]
    pub fn of(set: u64) -> Self {
        Self { set, left: set }
    }

    /// The positions that have not been yielded yet, as bits.
    #[inline]
    pub fn left(self) -> u64 {
        self.left
    }
}

impl Iterator for Positions {
    type Item = Position;

    #[inline]
    fn next(&mut self) -> Option<Position> {
        if self.left == 0 {
            return None;
        }
        let index = self.left.trailing_zeros();
        self.left &= self.left - 1;
        Some(Position { index, set: self.set })
    }
}
