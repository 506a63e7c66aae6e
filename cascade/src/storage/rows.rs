//! An erased `Vec<(H, T)>`.

use std::{alloc::Layout, any::TypeId, marker::PhantomData, mem, ops::Range, ptr};

use super::{
    Borrowed, Owned, Shape,
    memory::{Cell, Memory, copy, with_known_size},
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

    /// Removes those of the last `keep.len()` rows whose flag is `false`. The ones below the row
    /// `offered` go to `take`, and the others are dropped.
    #[inline]
    pub fn retain_flagged(&mut self, keep: &[bool], offered: usize, mut take: impl FnMut(H, Owned<'_>)) {
        let start = self.len.checked_sub(keep.len()).expect("each flag has a row");
        // If `take` or a destructor panics, the rows that are left leak.
        self.len = start;
        let visited = if self.memory.needs_drop { keep.len() } else { offered.saturating_sub(start) };
        for (row, _) in (start..).zip(keep).take(visited).filter(|&(_, &is_kept)| !is_kept) {
            // SAFETY: the row was in use, and is not kept below.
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
            // Every row is copied, since nothing can predict which are kept.
            for (row, &is_kept) in keep.iter().enumerate() {
                // SAFETY: both cells exist, and the target's row has been moved or removed.
                unsafe { ptr::copy(first.add(row * stride), first.add(kept * stride), stride) };
                kept += usize::from(is_kept);
            }
        );
        self.len += kept;
    }

    /// Moves `other`'s rows in among these. Both are in the order of `key`, and ours go first among equals.
    pub fn merge<K: Ord>(&mut self, other: &mut Self, key: impl Fn(H) -> K) {
        check_type(self.memory.type_id, other.memory.type_id);
        self.reserve(other.len);
        let (total, stride) = (self.len + other.len, self.memory.stride as usize);
        // If `key` panics, the rows leak.
        let (mut ours, mut theirs) = (mem::take(&mut self.len), mem::take(&mut other.len));
        while theirs > 0 {
            // SAFETY: the rows below `ours` and `theirs` are in use. The last of them moves to a cell beyond.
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

    /// Makes room for `more` rows, and writes to it, so that the system has handed over its pages.
    pub fn prepare(&mut self, more: usize) {
        self.reserve(more);
        // SAFETY: these cells exist and hold no values.
        unsafe { self.memory.cell(self.len).write_bytes(1, more * self.memory.stride as usize) };
    }

    /// Gives back the room beyond the rows.
    pub fn shrink(&mut self) {
        let mut smaller = Self::new(self.memory.shape);
        smaller.append(self);
        *self = smaller;
    }

    #[cold]
    #[inline(never)]
    pub(super) fn grow(&mut self, more: usize) {
        // Large lists grow by a quarter, so that a runaway meets its guardrail before memory ends.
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

/// The heads of some [`Rows`], or a plain slice of heads.
#[derive(Clone, Copy)]
pub struct Heads<'a, H> {
    start: *const u8,
    stride: usize,
    len: usize,
    life: PhantomData<&'a [H]>,
}

// SAFETY: it is a shared borrow of `H`s.
unsafe impl<H: Sync> Send for Heads<'_, H> {}
// SAFETY: as above.
unsafe impl<H: Sync> Sync for Heads<'_, H> {}

impl<'a, H: Copy> Heads<'a, H> {
    #[inline]
    pub fn try_get(&self, row: usize) -> Option<H> {
        if row < self.len { Some(self.get(row)) } else { None }
    }

    #[inline]
    pub fn get(&self, row: usize) -> H {
        *self.at(row)
    }

    #[inline]
    fn at(&self, row: usize) -> &'a H {
        assert!(row < self.len);
        // SAFETY: each of the `len` cells starts with an `H`, and stays borrowed during `'a`.
        unsafe { &*(self.start.add(row * self.stride) as *const H) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = H> + ExactSizeIterator + Clone {
        HeadsIter(self).copied()
    }

    /// The first row for which `is_before` is false. It is true for all the rows before that, and for none after.
    pub fn partition_point(self, is_before: impl Fn(H) -> bool) -> usize {
        let (mut start, mut end) = (0, self.len);
        while start < end {
            let middle = start.midpoint(end);
            (start, end) = if is_before(self.get(middle)) { (middle + 1, end) } else { (start, middle) };
        }
        start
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

/// It steps a pointer and counts down, which takes a loop fewer instructions than an index does.
#[derive(Clone)]
struct HeadsIter<'a, H>(Heads<'a, H>);

impl<'a, H: Copy> Iterator for HeadsIter<'a, H> {
    type Item = &'a H;

    #[inline]
    fn next(&mut self) -> Option<&'a H> {
        let head = (self.0.len > 0).then(|| self.0.at(0))?;
        (self.0.start, self.0.len) = (self.0.start.wrapping_add(self.0.stride), self.0.len - 1);
        Some(head)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len, Some(self.0.len))
    }
}

impl<'a, H: Copy> DoubleEndedIterator for HeadsIter<'a, H> {
    #[inline]
    fn next_back(&mut self) -> Option<&'a H> {
        let head = self.0.at(self.0.len.checked_sub(1)?);
        self.0.len -= 1;
        Some(head)
    }
}

impl<H: Copy> ExactSizeIterator for HeadsIter<'_, H> {}

impl<'a, H> From<&'a [H]> for Heads<'a, H> {
    #[inline]
    fn from(heads: &'a [H]) -> Self {
        Self { start: heads.as_ptr().cast(), stride: size_of::<H>(), len: heads.len(), life: PhantomData }
    }
}

/// Some consecutive [`Rows`], or heads without values.
#[derive(Clone, Copy)]
pub struct Slice<'a, H> {
    heads: Heads<'a, H>,
    rows: Option<&'a Rows<H>>,
}

impl<'a, H: Copy> Slice<'a, H> {
    #[inline]
    pub fn without_values(heads: &'a [H]) -> Self {
        Self { heads: heads.into(), rows: None }
    }

    #[inline]
    pub fn heads(&self) -> Heads<'a, H> {
        self.heads
    }

    /// The typed view, which is empty without values. Panics if they are not `T`s.
    #[inline]
    pub fn of<T: 'static>(&self) -> RowsOf<'a, H, T> {
        RowsOf { start: self.heads.start, len: self.len_of(const { &TypeId::of::<T>() }), life: PhantomData }
    }

    #[inline]
    fn len_of(&self, type_id: &TypeId) -> usize {
        let Some(rows) = self.rows else { return 0 };
        check_type(rows.memory.type_id, *type_id);
        self.heads.len
    }
}

/// [`Rows`], typed and borrowed exclusively.
pub struct RowsOfMut<'a, H, T> {
    rows: &'a mut Rows<H>,
    value: PhantomData<&'a mut T>,
}

impl<H: Copy, T> RowsOfMut<'_, H, T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len
    }

    #[inline]
    fn cell(&self, row: usize) -> *mut Cell<H, T> {
        cell_at(self.rows.memory.start.as_ptr(), self.rows.len, row, size_of::<Cell<H, T>>()).cast_mut().cast()
    }

    #[inline]
    pub fn row(&mut self, row: usize) -> (H, &mut T) {
        // SAFETY: the row is in use, and `self` stays borrowed.
        let cell = unsafe { &mut *self.cell(row) };
        (cell.head, &mut cell.value)
    }

    #[inline]
    pub fn push(&mut self, head: H, value: T) {
        self.rows.reserve(1);
        self.rows.len += 1;
        // SAFETY: the cell exists, and held no value.
        unsafe { self.cell(self.rows.len - 1).write(Cell { head, value }) }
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
    pub fn heads(&self) -> Heads<'a, H> {
        Heads { start: self.start, stride: size_of::<Cell<H, T>>(), len: self.len, life: PhantomData }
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
