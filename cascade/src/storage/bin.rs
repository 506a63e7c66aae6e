//! Values that are added at the end, and taken out in any order.

use super::{Borrowed, Owned, Shape, Sink, SinkOf};

/// A value is known by its row, and never changes rows. An empty row is reused once all later rows are empty, so a
/// bin that is used as a stack stays small.
pub struct Bin {
    /// A head tells whether the row still has its value.
    sink: Sink<bool>,
}

impl Bin {
    pub fn new(shape: &'static Shape) -> Self {
        Self { sink: Sink::new(shape) }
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
        while rows.heads().try_get(rows.len.wrapping_sub(1)) == Some(false) {
            rows.len -= 1;
        }
        // SAFETY: the row had a value, which the bin has now forgotten, and `self` stays borrowed.
        unsafe { Owned::from_raw(rows.memory.value(row), rows.shape()) }
    }

    pub fn clear(&mut self) {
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
        self.0.push(true, value);
        self.0.len() as u32 - 1
    }
}

crate::base::copy!([T] BinOf<'_, T>);
