//! The typed views of rows.

use std::{any::TypeId, marker::PhantomData};

use super::{Heads, Rows};
use crate::storage::{memory::Cell, shape::check_type};

/// Some consecutive [`Rows`], or heads without values.
#[derive(Clone, Copy)]
pub struct Slice<'a, H> {
    pub(super) heads: Heads<'a, H>,
    pub(super) rows: Option<&'a Rows<H>>,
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

    /// The typed view, which is empty if the slice has only heads. Panics if the values are not `T`s.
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
    pub(super) rows: &'a mut Rows<H>,
    pub(super) value: PhantomData<&'a mut T>,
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
    pub(super) start: *const u8,
    pub(super) len: usize,
    pub(super) life: PhantomData<(&'a H, &'a T)>,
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

/// Not generic, so that it is compiled once and not for each of a game's types.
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
