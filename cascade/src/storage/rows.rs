//! An erased `Vec<(H, T)>`.

use std::{alloc::Layout, any::TypeId, marker::PhantomData, mem, ptr};

use super::{
    Borrowed, Owned, Shape, Word,
    memory::{Cell, Memory, copy, prefetch},
    shape::check_type,
};

/// A list of values of one type, each behind a head `H`.
pub struct Rows<H> {
    pub(super) memory: Memory,
    /// The cells below it hold values.
    pub(super) len: usize,
    head: PhantomData<H>,
}

impl<H: Copy> Rows<H> {
    pub fn new(shape: &'static Shape) -> Self {
        Self { memory: Memory::new(Layout::new::<H>(), shape), len: 0, head: PhantomData }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn heads(&self) -> Heads<'_, H> {
        let Memory { start, stride, .. } = self.memory;
        Heads { start: start.as_ptr(), stride: stride as usize, len: self.len, life: PhantomData }
    }

    #[inline]
    pub fn head(&self, row: usize) -> H {
        self.heads().get(row)
    }

    #[inline]
    pub fn set_head(&mut self, row: usize, head: H) {
        assert!(row < self.len);
        // SAFETY: the cell is in use and starts with an `H`.
        unsafe { self.memory.cell(row).cast::<H>().write(head) }
    }

    #[inline]
    pub fn value(&self, row: usize) -> Borrowed<'_> {
        assert!(row < self.len);
        // SAFETY: the cell is in use, and `self` stays borrowed.
        unsafe { Borrowed::from_raw(self.memory.value(row), self.memory.shape) }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (H, Borrowed<'_>)> {
        (0..self.len).map(|row| (self.head(row), self.value(row)))
    }

    /// Whether a row that is read out of turn is likely to miss the cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.len * self.memory.stride as usize > 1 << 19
    }

    /// Starts to load the value of a row, which need not exist.
    #[inline]
    pub fn prefetch_value(&self, row: usize) {
        prefetch(self.memory.value(row));
    }

    pub fn shape(&self) -> &'static Shape {
        self.memory.shape
    }

    /// The typed view. Panics unless the values are `T`s.
    #[inline]
    pub fn of<T: 'static>(&self) -> RowsOf<'_, H, T> {
        check_type(self.memory.type_id, const { TypeId::of::<T>() });
        RowsOf { start: self.memory.start.as_ptr(), len: self.len, life: PhantomData }
    }

    /// The rows from `row` on.
    #[inline]
    pub fn tail(&self, row: usize) -> Tail<'_, H> {
        let Heads { start, len, .. } = self.heads().skip(row);
        Tail { start, len, rows: self }
    }

    #[inline]
    pub fn push(&mut self, head: H, value: Owned<'_>) {
        self.reserve(1);
        let from = value.release(self.memory.type_id);
        // SAFETY: there is room, and the value is of our type and now ours.
        unsafe {
            self.memory.cell(self.len).cast::<H>().write(head);
            copy(from, self.memory.value(self.len), self.memory.value_size());
        }
        self.len += 1;
    }

    /// Adds a row if there is ample room and the type is right, and otherwise gives the value back.
    #[inline]
    pub fn try_push(&mut self, head: H, value: Word) -> Result<(), Word> {
        // So that the next cell is long enough for the rest of a word.
        const { assert!(size_of::<H>() >= size_of::<u64>()) };
        if self.len + 1 >= self.memory.capacity as usize || self.memory.type_id != value.info.shape.type_id {
            return Err(value);
        }
        let cell = self.memory.cell(self.len);
        let place = cell.wrapping_add(self.memory.offset as usize);
        self.len += 1;
        // SAFETY: the value is of our type. What the word has beyond it ends in padding or in the
        // next cell, which exists and is not in use.
        unsafe {
            cell.cast::<H>().write(head);
            place.cast::<mem::MaybeUninit<u64>>().write_unaligned(value.bytes);
        }
        Ok(())
    }

    #[inline]
    pub fn push_clone(&mut self, head: H, value: Borrowed<'_>) {
        self.reserve(1);
        check_type(self.memory.type_id, value.shape.type_id);
        // SAFETY: there is room, and the value is of our type.
        unsafe {
            self.memory.cell(self.len).cast::<H>().write(head);
            self.memory.shape.clone_to(value.value, self.memory.value(self.len));
        }
        self.len += 1;
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(H, Owned<'_>)> {
        let head = self.heads().try_get(self.len.checked_sub(1)?)?;
        self.len -= 1;
        // SAFETY: the row was in use and is now forgotten, and `self` stays borrowed.
        Some((head, unsafe { Owned::from_raw(self.memory.value(self.len), self.memory.shape) }))
    }

    /// A clone of a row's value.
    pub fn duplicate(&mut self, row: usize) -> Owned<'_> {
        self.reserve(1);
        let (value, spare) = (self.value(row), self.memory.value(self.len));
        // SAFETY: the cell after the last exists and is not in use, and `self` stays borrowed.
        unsafe {
            self.memory.shape.clone_to(value.value, spare);
            Owned::from_raw(spare, self.memory.shape)
        }
    }

    /// Like `mem::swap`, which would also move what the two have in common.
    #[inline]
    pub fn swap(&mut self, other: &mut Self) {
        check_type(self.memory.type_id, other.memory.type_id);
        mem::swap(&mut self.memory.start, &mut other.memory.start);
        mem::swap(&mut self.memory.capacity, &mut other.memory.capacity);
        mem::swap(&mut self.len, &mut other.len);
    }

    /// Moves all of `other`'s rows to the end of these.
    #[inline]
    pub fn append(&mut self, other: &mut Self) {
        check_type(self.memory.type_id, other.memory.type_id);
        self.reserve(other.len);
        let bytes = other.len * self.memory.stride as usize;
        // SAFETY: there is room, the layouts are equal, and `other` forgets what is copied.
        unsafe { ptr::copy_nonoverlapping(other.memory.cell(0), self.memory.cell(self.len), bytes) };
        self.len += mem::take(&mut other.len);
    }

    /// Offers each value to `take`, in order. Those that `keep` wants stay instead.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(H) -> bool, mut take: impl FnMut(H, Owned<'_>)) {
        // If a closure panics, the rows that are left leak.
        for row in 0..mem::take(&mut self.len) {
            let (cell, value) = (self.memory.cell(row), self.memory.value(row));
            // SAFETY: the row was in use and is visited once. A kept one moves down or stays.
            unsafe {
                let head = cell.cast::<H>().read();
                if keep(head) {
                    ptr::copy(cell, self.memory.cell(self.len), self.memory.stride as usize);
                    self.len += 1;
                } else {
                    take(head, Owned::from_raw(value, self.memory.shape));
                }
            }
        }
    }

    /// Offers each value to `take`, in order, and leaves the rows empty.
    #[inline]
    pub fn drain(&mut self, take: impl FnMut(H, Owned<'_>)) {
        self.retain(|_| false, take);
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if self.memory.capacity as usize - self.len < more {
            self.grow(more);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn grow(&mut self, more: usize) {
        // Large lists grow by a quarter, so that a runaway meets its guardrail before memory ends.
        let capacity = self.memory.capacity as usize;
        let step = if capacity < 1 << 21 { capacity.max(4) } else { capacity / 4 };
        let wanted = (capacity + step).max(self.len.saturating_add(more));
        self.memory.grow(u32::try_from(wanted).expect("a list has fewer than 2^32 rows"));
    }
}

impl<H> Rows<H> {
    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    #[inline]
    pub fn truncate(&mut self, kept: usize) {
        let len = self.len;
        self.len = len.min(kept);
        if let (true, Some(drop)) = (len > kept, self.memory.shape.drop) {
            // SAFETY: the rows were in use, and are forgotten even if a destructor panics.
            (kept..len).for_each(|row| unsafe { drop(self.memory.value(row)) });
        }
    }
}

impl<H> Drop for Rows<H> {
    fn drop(&mut self) {
        self.clear();
    }
}

/// The heads of some [`Rows`], or a plain slice of heads.
#[derive(Clone, Copy)]
pub struct Heads<'a, H> {
    start: *const u8,
    stride: usize,
    len: usize,
    life: PhantomData<&'a [H]>,
}

impl<H: Copy> Heads<'_, H> {
    #[inline]
    pub fn try_get(&self, row: usize) -> Option<H> {
        if row < self.len { Some(self.get(row)) } else { None }
    }

    #[inline]
    pub fn get(&self, row: usize) -> H {
        assert!(row < self.len);
        // SAFETY: each of the `len` cells starts with an `H`.
        unsafe { *(self.start.add(row * self.stride) as *const H) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = H> {
        // SAFETY: as above.
        (0..self.len).map(move |row| unsafe { *(self.start.add(row * self.stride) as *const H) })
    }

    /// The first `len` heads.
    #[inline]
    pub fn take(self, len: usize) -> Self {
        Self { len: len.min(self.len), ..self }
    }

    /// The heads from `row` on.
    #[inline]
    pub fn skip(self, row: usize) -> Self {
        let row = row.min(self.len);
        Self { start: self.start.wrapping_add(row * self.stride), len: self.len - row, ..self }
    }
}

impl<'a, H> From<&'a [H]> for Heads<'a, H> {
    #[inline]
    fn from(heads: &'a [H]) -> Self {
        Self { start: heads.as_ptr().cast(), stride: size_of::<H>(), len: heads.len(), life: PhantomData }
    }
}

/// The last of some [`Rows`].
#[derive(Clone, Copy)]
pub struct Tail<'a, H> {
    start: *const u8,
    len: usize,
    rows: &'a Rows<H>,
}

impl<'a, H> Tail<'a, H> {
    /// The typed view. Panics unless the values are `T`s.
    #[inline]
    pub fn of<T: 'static>(self) -> RowsOf<'a, H, T> {
        check_type(self.rows.memory.type_id, const { TypeId::of::<T>() });
        RowsOf { start: self.start, len: self.len, life: PhantomData }
    }
}

/// The values of some [`Rows`], typed.
pub struct RowsOf<'a, H, T> {
    start: *const u8,
    len: usize,
    life: PhantomData<(&'a H, &'a T)>,
}

impl<'a, H: 'a, T> RowsOf<'a, H, T> {
    #[inline]
    pub fn get(&self, row: usize) -> Option<&'a T> {
        if row < self.len { Some(self.row(row).1) } else { None }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn row(&self, row: usize) -> (&'a H, &'a T) {
        let cell = cell_at(self.start, self.len, row, const { size_of::<Cell<H, T>>() });
        // SAFETY: the row is in use, and its owner stays borrowed during `'a`.
        let cell = unsafe { &*(cell as *const Cell<H, T>) };
        (&cell.head, &cell.value)
    }
}

/// Apart from its caller, which is compiled for each of a game's types.
#[inline]
fn cell_at(start: *const u8, len: usize, row: usize, stride: usize) -> *const u8 {
    assert!(row < len);
    start.wrapping_add(row.wrapping_mul(stride))
}

crate::base::copy!([H, T] RowsOf<'_, H, T>);

// SAFETY: it is a shared borrow of `H`s and `T`s, and a type that has a shape is `Sync`.
unsafe impl<H: Sync, T> Send for RowsOf<'_, H, T> {}
// SAFETY: as above.
unsafe impl<H: Sync, T> Sync for RowsOf<'_, H, T> {}
