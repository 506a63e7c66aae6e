//! Values that are added at the end, and taken out in any order.

use std::{mem, ptr};

use super::{Borrowed, Owned, Rows, Shape, Sink, SinkOf, memory::with_known_size, shape::check_type};

/// A value is known by its row, and never changes rows. An empty row is reused once all later rows are empty, so a
/// bin that is used as a stack stays small.
pub struct Bin {
    /// A head tells whether the row still has its value.
    sink: Sink<bool>,
    /// How many of the rows are empty.
    empty: usize,
}

impl Bin {
    pub fn new(shape: &'static Shape) -> Self {
        Self { sink: Sink::new(shape), empty: 0 }
    }

    /// The typed view, for adding. Panics unless the values are `T`s.
    #[inline]
    pub fn of<T: 'static>(&self) -> BinOf<'_, T> {
        BinOf(self.sink.of())
    }

    /// Returns the clone's row.
    pub fn push_clone(&mut self, value: Borrowed<'_>) -> u32 {
        self.sink.rows().push_clone(true, value);
        self.sink.len() as u32 - 1
    }

    /// Panics if the row has no value.
    #[inline]
    pub fn take(&mut self, row: u32) -> Owned<'_> {
        let (rows, row) = (self.sink.rows(), row as usize);
        assert!(rows.head(row), "a value is taken once");
        rows.set_head(row, false);
        let (value, shape) = (rows.memory.value(row), rows.shape());
        self.note_taken(1);
        // SAFETY: the row had a value, which the bin has now forgotten, and `self` stays borrowed.
        unsafe { Owned::from_raw(value, shape) }
    }

    /// Asks `pick` for a head and a row for each of `items`, and moves that row's value to the end of `to`. Stops at
    /// the first `None`, and returns how many values have moved. Panics if a row has no value, which leaks the values
    /// moved so far.
    #[inline]
    pub fn move_while<'a, H: Copy + 'a, T>(
        &mut self,
        to: &mut Rows<H>,
        items: &mut [T],
        mut pick: impl FnMut(&mut T) -> Option<(&'a H, u32)>,
    ) -> usize {
        let from = self.sink.rows();
        check_type(to.memory.type_id, from.memory.type_id);
        let most = items.len().min(from.len);
        to.reserve(most);
        let (size, mut cell, mut moved) = (from.memory.value_size(), to.memory.cell(to.len), 0);
        let (len, start, stride, offset) = (from.len, from.memory.cell(0), from.memory.stride, from.memory.offset);
        let (to_stride, to_offset) = (to.memory.stride, to.memory.offset);
        with_known_size!(
            size,
            while moved < most
                && let Some((head, row)) = pick(&mut items[moved])
            {
                assert!((row as usize) < len);
                // SAFETY: the row exists, and its head says that it had a value, which the bin now forgets. `to` is of
                // the same type, and has room for `most` cells.
                unsafe {
                    let source = start.add(row as usize * stride as usize);
                    assert!(mem::take(&mut *source.cast::<bool>()), "a value is taken once");
                    cell.cast::<H>().write(*head);
                    ptr::copy_nonoverlapping(source.add(offset as usize), cell.add(to_offset as usize), size);
                    cell = cell.add(to_stride as usize);
                }
                moved += 1;
            }
        );
        to.len += moved;
        self.note_taken(moved);
        moved
    }

    /// Counts rows that have become empty, and frees the empty rows at the end.
    #[inline]
    fn note_taken(&mut self, count: usize) {
        let rows = self.sink.rows();
        let held = rows.len - self.empty - count;
        if held == 0 {
            rows.len = 0;
        }
        while rows.heads().try_get(rows.len.wrapping_sub(1)) == Some(false) {
            rows.len -= 1;
        }
        self.empty = rows.len.saturating_sub(held);
    }

    pub fn clear(&mut self) {
        // After a panic in `move_while`, the last row may be empty.
        self.note_taken(0);
        while let Some(last) = self.sink.len().checked_sub(1) {
            self.take(last as u32);
        }
    }
}

impl Drop for Bin {
    fn drop(&mut self) {
        /// Empties the rows even if a destructor panics, so that they do not drop values that were already taken.
        struct Forget<'a>(&'a mut Bin);
        impl Drop for Forget<'_> {
            fn drop(&mut self) {
                self.0.sink.rows().len = 0;
            }
        }
        Forget(self).0.clear();
    }
}

/// A [`Bin`], typed.
pub struct BinOf<'a, T>(SinkOf<'a, bool, T>);

impl<T> BinOf<'_, T> {
    #[inline]
    pub fn shape(&self) -> &'static Shape {
        self.0.shape()
    }

    /// Returns the value's row.
    #[inline]
    pub fn push(&self, value: T) -> u32 {
        let row = self.0.len() as u32;
        self.0.push(true, value);
        row
    }
}

crate::base::copy!([T] BinOf<'_, T>);
