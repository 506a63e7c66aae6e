//! An erased `Vec<(H, T)>`.

mod heads;
mod typed;

use std::{alloc::Layout, any::TypeId, marker::PhantomData, mem, ops::Range, ptr};

pub use heads::Heads;
pub use typed::{RowsOf, RowsOfMut, Slice};

use super::{
    Borrowed, Owned, Shape,
    memory::{Memory, copy, with_known_size},
    shape::check_type,
};

/// A list of values of one type, each behind a head `H`.
pub struct Rows<H> {
    pub(super) memory: Memory,
    /// The first `len` cells hold values.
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

    pub fn shape(&self) -> &'static Shape {
        self.memory.shape
    }

    /// The typed view. Panics unless the values are `T`s.
    #[inline]
    pub fn of<T: 'static>(&self) -> RowsOf<'_, H, T> {
        check_type(self.memory.type_id, const { TypeId::of::<T>() });
        RowsOf { start: self.memory.start.as_ptr(), len: self.len, life: PhantomData }
    }

    /// Like [`of`](Self::of), to change the values and add more.
    #[inline]
    pub fn of_mut<T: 'static>(&mut self) -> RowsOfMut<'_, H, T> {
        check_type(self.memory.type_id, const { TypeId::of::<T>() });
        RowsOfMut { rows: self, value: PhantomData }
    }

    #[inline]
    pub fn all(&self) -> Slice<'_, H> {
        Slice { heads: self.heads(), rows: Some(self) }
    }

    /// The rows in `range` that exist.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Slice<'_, H> {
        Slice { heads: self.heads().take(range.end).skip(range.start), rows: Some(self) }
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

    /// Exchanges a row's value for `value`.
    #[inline]
    pub fn exchange(&mut self, row: usize, value: &mut Owned<'_>) {
        assert!(row < self.len);
        // SAFETY: the row is in use, and `self` is borrowed exclusively.
        unsafe { value.exchange(self.memory.value(row), self.memory.type_id) }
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

    /// Like `mem::swap`, but leaves alone the fields that are equal for all rows of one type.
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

    /// Removes the rows that `keep` rejects, and passes them to `take` in order.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(H) -> bool, mut take: impl FnMut(H, Owned<'_>)) {
        // If a closure panics, the rows that are left leak.
        for row in 0..mem::take(&mut self.len) {
            let (cell, value) = (self.memory.cell(row), self.memory.value(row));
            // SAFETY: the row was in use and is visited once. A kept row moves down or stays.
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

    /// `keep` has a flag for each of the last `keep.len()` rows. Removes the rows whose flag is `false`. A removed
    /// row goes to `take` if its index is below `offered`, and is dropped otherwise.
    #[inline]
    pub fn retain_flagged(&mut self, keep: &[bool], offered: usize, mut take: impl FnMut(H, Owned<'_>)) {
        let start = self.len.checked_sub(keep.len()).expect("each flag has a row");
        // If `take` or a destructor panics, the rows that are left leak.
        self.len = start;
        let visited = if self.memory.needs_drop { keep.len() } else { offered.saturating_sub(start) };
        for (row, _) in (start..).zip(keep).take(visited).filter(|&(_, &is_kept)| !is_kept) {
            // SAFETY: the row was in use, and the loop below does not keep it.
            let (head, value) = unsafe {
                (self.memory.cell(row).cast::<H>().read(), Owned::from_raw(self.memory.value(row), self.memory.shape))
            };
            if row < offered {
                take(head, value);
            }
        }
        let (first, stride, mut kept) = (self.memory.cell(start), self.memory.stride as usize, 0);
        with_known_size!(
            stride,
            // Every row is copied, since a branch on whether it is kept would be unpredictable.
            for (row, &is_kept) in keep.iter().enumerate() {
                // SAFETY: both cells exist, and the target's row has been moved or removed.
                unsafe { ptr::copy(first.add(row * stride), first.add(kept * stride), stride) };
                kept += usize::from(is_kept);
            }
        );
        self.len += kept;
    }

    /// Merges `other`'s rows into `self`. Both must be sorted by `key`. Among equal keys, the rows of `self` go first.
    pub fn merge<K: Ord>(&mut self, other: &mut Self, key: impl Fn(H) -> K) {
        check_type(self.memory.type_id, other.memory.type_id);
        self.reserve(other.len);
        let (total, stride) = (self.len + other.len, self.memory.stride as usize);
        // If `key` panics, the rows leak.
        let (mut ours, mut theirs) = (mem::take(&mut self.len), mem::take(&mut other.len));
        while theirs > 0 {
            // SAFETY: the rows below `ours` and `theirs` are in use. The greatest moves to a free cell above our rows.
            unsafe {
                let key_at = |cell: *mut u8| key(cell.cast::<H>().read());
                let (our_last, their_last) = (self.memory.cell(ours.wrapping_sub(1)), other.memory.cell(theirs - 1));
                let is_ours = ours > 0 && key_at(our_last) > key_at(their_last);
                let to = self.memory.cell(ours + theirs - 1);
                ptr::copy_nonoverlapping(if is_ours { our_last } else { their_last }, to, stride);
                (ours, theirs) = (ours - usize::from(is_ours), theirs - usize::from(!is_ours));
            }
        }
        self.len = total;
    }

    pub fn sort_by_key<K: Ord>(&mut self, key: impl Fn(H) -> K) {
        let mut order = Vec::from_iter(0..self.len);
        order.sort_by_key(|&row| key(self.head(row)));
        let (mut sorted, stride) = (Self::new(self.memory.shape), self.memory.stride as usize);
        sorted.reserve(self.len);
        for (to, &from) in order.iter().enumerate() {
            // SAFETY: there is room, and each row moves once.
            unsafe { ptr::copy_nonoverlapping(self.memory.cell(from), sorted.memory.cell(to), stride) };
        }
        sorted.len = mem::take(&mut self.len);
        self.append(&mut sorted);
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if self.memory.capacity as usize - self.len < more {
            self.grow(more);
        }
    }

    /// Makes room for `more` rows, and writes to that room so that its page faults happen now.
    pub fn prepare(&mut self, more: usize) {
        self.reserve(more);
        // SAFETY: these cells exist and hold no values.
        unsafe { self.memory.cell(self.len).write_bytes(1, more * self.memory.stride as usize) };
    }

    /// Frees the unused capacity.
    pub fn shrink(&mut self) {
        let mut smaller = Self::new(self.memory.shape);
        smaller.append(self);
        *self = smaller;
    }

    #[cold]
    #[inline(never)]
    pub(super) fn grow(&mut self, more: usize) {
        // Large lists grow by only a quarter, so that a runaway rule meets its guardrail before memory runs out.
        let capacity = self.memory.capacity as usize;
        let step =
            if (capacity as u64) * u64::from(self.memory.stride) < 1 << 26 { capacity.max(4) } else { capacity / 4 };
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
        if self.memory.needs_drop {
            self.drop_forgotten(kept..len);
        }
    }

    #[inline(never)]
    fn drop_forgotten(&mut self, rows: Range<usize>) {
        let Some(drop) = self.memory.shape.drop else { return };
        // SAFETY: the rows were in use, and are forgotten even if a destructor panics.
        rows.for_each(|row| unsafe { drop(self.memory.value(row)) });
    }
}

impl<H> Drop for Rows<H> {
    fn drop(&mut self) {
        self.clear();
    }
}
