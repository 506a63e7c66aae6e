//! Finds a value once, to read it and then perhaps replace it.

use std::ptr;

use super::{Table, TableOf};

/// A table that may or may not be written.
pub enum TableRef<'a> {
    Shared(&'a Table),
    Exclusive(&'a mut Table),
}

impl<'a> TableRef<'a> {
    /// The typed view. Panics unless the values are `T`s.
    #[inline]
    pub fn cursor<T: 'static>(self) -> TableCursor<'a, T> {
        let (table, is_exclusive) = self.into_parts();
        TableCursor { table: table.of(), is_exclusive, current: ptr::null_mut() }
    }

    #[inline]
    fn into_parts(self) -> (&'a Table, bool) {
        match self {
            Self::Shared(table) => (table, false),
            Self::Exclusive(table) => (table, true),
        }
    }
}

/// A cursor at one key of a [`TableRef`].
pub struct TableCursor<'a, T> {
    table: TableOf<'a, T>,
    is_exclusive: bool,
    /// Null, or the address of a value in use.
    current: *mut T,
}

impl<T> TableCursor<'_, T> {
    /// Moves to `key`, and gives its value.
    #[inline]
    pub fn seek(&mut self, key: u32) -> Option<&T> {
        self.current = self.table.address(key);
        // SAFETY: `current` is null or a value in use. `self` stays borrowed, so nothing replaces the value.
        unsafe { self.current.as_ref() }
    }

    /// Panics unless the last `seek` has found a value.
    #[inline]
    pub fn current(&self) -> &T {
        // SAFETY: as above.
        unsafe { &*found(self.current as *mut u8).cast() }
    }

    /// Exchanges `next` for the [`current`](Self::current) value if the table may be written, and otherwise
    /// gives it back.
    #[inline]
    pub fn exchange(&mut self, next: T) -> T {
        // SAFETY: `current` is null or a value in use. It is written only if the table is borrowed exclusively.
        if self.is_exclusive { unsafe { ptr::replace(found(self.current as *mut u8).cast(), next) } } else { next }
    }
}

#[inline]
fn found(value: *mut u8) -> *mut u8 {
    assert!(!value.is_null(), "the cursor is at a value");
    value
}

/// A [`Table`], typed and borrowed exclusively.
pub struct TableOfMut<'a, T>(pub(super) TableOf<'a, T>);

impl<T> TableOfMut<'_, T> {
    #[inline]
    pub fn get_mut(&mut self, key: u32) -> Option<&mut T> {
        // SAFETY: the address is null or that of a `T` in use, and both `self` and the table stay borrowed.
        unsafe { self.0.address(key).as_mut() }
    }
}
