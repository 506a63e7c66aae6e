//! The typed views of a table. They are compiled for each type and inlined in each rule, so they are short.

use std::{
    marker::PhantomData,
    ptr::{self, NonNull},
};

use super::{Block, Table, hashed};

/// A [`Table`], typed. It copies what a look-up in an array needs, so that a loop can keep that in registers.
pub struct TableOf<'a, T> {
    values: *mut T,
    /// The table's `present` bits, as a pointer and a length, since indexing a slice costs calls in a debug build.
    present: *const u64,
    words: usize,
    table: &'a Table,
    value: PhantomData<&'a T>,
}

impl<'a, T> TableOf<'a, T> {
    /// # Safety
    ///
    /// The table's values are `T`s.
    #[inline]
    pub(super) unsafe fn new(table: &'a Table) -> Self {
        let (values, present) = (table.memory.start.as_ptr() as *mut T, &*table.present);
        Self { values, present: present.as_ptr(), words: present.len(), table, value: PhantomData }
    }

    #[inline]
    pub fn get(&self, key: u32) -> Option<&'a T> {
        // SAFETY: the address is null or that of a `T` in use, and the table stays borrowed during `'a`.
        unsafe { self.address(key).as_ref() }
    }

    /// The address of the value of `key`, or null.
    #[inline]
    pub(super) fn address(&self, key: u32) -> *mut T {
        let word = key as usize / 64;
        if word >= self.words {
            return find_outside_array(self.table, key) as *mut T;
        }
        // SAFETY: the word exists. A key whose bit is set is inside the array, whose start is not null.
        unsafe {
            if *self.present.add(word) >> (key % 64) & 1 == 0 {
                return ptr::null_mut();
            }
            let value = self.values.add(key as usize);
            std::hint::assert_unchecked(!value.is_null());
            value
        }
    }

    /// Like [`block`](Self::block), but for a hash table the block has only the key at `position`.
    #[inline]
    pub fn block_or_key(&self, block: u32, position: u32) -> Block<'a, T> {
        self.block(block).unwrap_or_else(|| Block::of_one(self.get(block << 6 | position), position))
    }

    /// The 64 keys from `64 * block` on, or `None` if the table is not an array.
    #[inline]
    pub fn block(&self, block: u32) -> Option<Block<'a, T>> {
        let block = block as usize;
        if block >= self.words {
            return if self.words == 0 { None } else { Some(Block::EMPTY) };
        }
        // SAFETY: the word exists and has the block's bits. So the block starts inside the array,
        // whose start is not null.
        Some(unsafe { Block::new(NonNull::new_unchecked(self.values).add(block * 64), *self.present.add(block)) })
    }
}

/// The address of the value of a key that `present` does not cover, or null.
// Cold, so that callers save their registers only on this path. `extern "C"` cannot unwind, which
// spares each of them a landing pad.
#[cold]
#[inline(never)]
extern "C" fn find_outside_array(table: &Table, key: u32) -> *mut u8 {
    if table.is_array() {
        return ptr::null_mut();
    }
    hashed::find(&table.memory, &table.filter, key).map_or(ptr::null_mut(), |(_, value)| value)
}

crate::base::copy!([T] TableOf<'_, T>);

// SAFETY: it is a shared borrow of a table, which is `Sync`.
unsafe impl<T> Send for TableOf<'_, T> {}
// SAFETY: as above.
unsafe impl<T> Sync for TableOf<'_, T> {}
