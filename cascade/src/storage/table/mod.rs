//! An erased map from small integers to values.

mod block;
mod cloning;
mod cursor;
mod filter;
mod hashed;
mod typed;

pub use block::{Block, Position, Positions};
pub use cursor::{TableCursor, TableOfMut, TableRef};
pub use typed::TableOf;

use std::{alloc::Layout, any::TypeId, mem, ptr};

use self::filter::Filter;
use super::{
    Borrowed, Owned, Rows, Shape,
    memory::{Memory, copy, prefetch, with_known_size},
    shape::check_type,
};
use crate::base::ones;

/// An array of up to this many bytes is used however few keys it has.
const SMALL_ARRAY: u64 = 10_000;

/// A map that is a plain array while its keys are dense and a hash table while they are not.
// A look-up in an array reads only the first two fields, which fill one cache line.
#[repr(C, align(64))]
pub struct Table {
    /// The array's values, by key, or the hash table's cells.
    memory: Memory,
    /// A bit for each key that has a value in the array. The slice is empty only in a hash table, so one bounds check
    /// also tells the two forms apart.
    present: Box<[u64]>,
    len: u32,
    /// One more than the greatest key so far.
    span: u32,
    /// Empty in an array.
    filter: Filter,
}

const _: () = assert!(mem::offset_of!(Table, len) <= 64);

impl Table {
    /// An empty table for values of `shape`.
    pub fn new(shape: &'static Shape) -> Self {
        let (present, filter) = Default::default();
        Self { memory: hashed::cells(shape).zeroed(1), present, len: 0, span: 0, filter }
    }

    /// How many keys have a value.
    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether no key has a value.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether every value can be read through a [block](TableOf::block).
    #[inline]
    pub fn has_blocks(&self) -> bool {
        self.is_array() || self.is_empty()
    }

    #[inline]
    fn is_array(&self) -> bool {
        !self.present.is_empty()
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains(&self, key: u32) -> bool {
        self.find(key).is_some()
    }

    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: u32) -> Option<Borrowed<'_>> {
        // SAFETY: the value is in use, and `self` stays borrowed.
        self.find(key).map(|value| unsafe { Borrowed::from_raw(value, self.memory.shape) })
    }

    /// The address of the value of `key`.
    #[inline]
    fn find(&self, key: u32) -> Option<*mut u8> {
        if self.is_array() {
            has_bit(&self.present, key).then(|| self.memory.cell(key as usize))
        } else {
            hashed::find(&self.memory, &self.filter, key).map(|(_, value)| value)
        }
    }

    /// The value of `key`, to change. Panics unless the values are `T`s.
    #[inline]
    pub fn get_mut<T: 'static>(&mut self, key: u32) -> Option<&mut T> {
        // SAFETY: the address is null or that of a `T` in use, and `self` stays borrowed exclusively.
        unsafe { self.of::<T>().address(key).as_mut() }
    }

    /// The typed view. Panics unless the values are `T`s.
    #[inline]
    pub fn of<T: 'static>(&self) -> TableOf<'_, T> {
        check_type(self.memory.type_id, const { TypeId::of::<T>() });
        // SAFETY: just checked.
        unsafe { TableOf::new(self) }
    }

    /// Like [`of`](Self::of), to change the values.
    #[inline]
    pub fn of_mut<T: 'static>(&mut self) -> TableOfMut<'_, T> {
        TableOfMut(self.of())
    }

    /// Stores `value`, drops the one that it replaces, and tells whether the key is new.
    #[inline]
    pub fn insert(&mut self, key: u32, value: Owned<'_>) -> bool {
        let is_ready = self.is_array() && key < self.memory.capacity && !has_bit(&self.present, key);
        let is_new = is_ready || self.make_room(key);
        let from = value.release(self.memory.type_id);
        // SAFETY: the value is of our type and now ours, and the key is absent and has room.
        unsafe { self.place(key, from) };
        (self.len, self.span) = (self.len + 1, self.span.max(key + 1));
        is_new
    }

    /// Drops any value of `key` and makes room for another. Tells whether there was none.
    fn make_room(&mut self, key: u32) -> bool {
        let span = key.checked_add(1).expect("a key is below u32::MAX");
        let is_new = self.remove(key).is_none();
        self.span = self.span.max(span);
        let is_full = if self.is_array() { key >= self.memory.capacity } else { self.len >= self.memory.capacity / 2 };
        if is_full {
            self.rebuild();
        }
        is_new
    }

    /// # Safety
    ///
    /// `value` is of our type and is moved in. The key is absent, and the table has room for it.
    #[inline]
    unsafe fn place(&mut self, key: u32, value: *const u8) {
        let cell = self.claim(key);
        // SAFETY: the cell exists and held no value.
        unsafe { copy(value, self.memory.value(cell), self.memory.value_size()) };
    }

    /// Gives a cell to a key that is absent and has room. The caller writes the value.
    #[inline]
    fn claim(&mut self, key: u32) -> usize {
        match self.present.get_mut(key as usize / 64) {
            Some(bits) => {
                *bits |= 1 << (key % 64);
                key as usize
            }
            None => hashed::insert(&mut self.memory, &mut self.filter, key),
        }
    }

    /// Takes out the value of `key`.
    #[inline]
    pub fn remove(&mut self, key: u32) -> Option<Owned<'_>> {
        let cell = if has_bit(&self.present, key) {
            self.present[key as usize / 64] &= !(1 << (key % 64));
            key as usize
        } else if self.is_array() {
            return None;
        } else {
            hashed::remove(&mut self.memory, &mut self.filter, key)?
        };
        self.len -= 1;
        // SAFETY: the table has forgotten the value, whose bytes stay untouched while `self` is borrowed.
        Some(unsafe { Owned::from_raw(self.memory.value(cell), self.memory.shape) })
    }

    /// Whether it is too large for a second-level cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.memory.capacity as usize * self.memory.stride as usize > 2 << 20
    }

    /// Starts to load the values of `keys`.
    #[inline]
    pub fn prefetch(&self, keys: impl Iterator<Item = u32>) {
        if self.is_array() {
            keys.for_each(|key| prefetch(self.memory.cell(key as usize)));
        } else {
            keys.for_each(|key| prefetch(self.memory.cell(hashed::home(&self.memory, key))));
        }
    }

    /// Like [`prefetch`](Self::prefetch), but also loads the end of each value, which may be in the next cache line.
    #[inline]
    pub fn prefetch_whole(&self, keys: impl Iterator<Item = u32>) {
        let (start, stride, is_array) = (self.memory.cell(0), self.memory.stride as usize, self.is_array());
        keys.for_each(|key| {
            let cell = if is_array { key as usize } else { hashed::home(&self.memory, key) };
            let first = start.wrapping_add(cell.wrapping_mul(stride));
            [first, first.wrapping_add(stride).wrapping_sub(1)].into_iter().for_each(|byte| prefetch(byte));
        });
    }

    /// Exchanges the value of each row from `start` on with the one stored under its key, which must exist.
    pub fn exchange<H: Copy>(&mut self, rows: &mut Rows<H>, start: usize, key: impl Fn(H) -> u32) {
        check_type(self.memory.type_id, rows.memory.type_id);
        let (memory, present, size) = (&self.memory, &*self.present, self.memory.value_size());
        let (heads, first, step) = (rows.heads(), rows.memory.value(0), rows.memory.stride as usize);
        let rows = (start..rows.len).map(|row| (key(heads.get(row)), first.wrapping_add(row * step)));
        with_known_size!(size, {
            // SAFETY: both loops pass two values of one type, in containers that we borrow exclusively.
            let swap = |ours: *mut u8, theirs: *mut u8| unsafe { ptr::swap_nonoverlapping(ours, theirs, size) };
            if present.is_empty() {
                for (key, theirs) in rows {
                    swap(hashed::find(memory, &self.filter, key).expect("the key exists").1, theirs);
                }
            } else {
                for (key, theirs) in rows {
                    assert!(has_bit(present, key), "the key exists");
                    swap(memory.start.as_ptr().wrapping_add(key as usize * size), theirs);
                }
            }
        });
    }

    /// Fits the memory to the keys, if they use little of it. Tells whether it now has less.
    pub fn shrink(&mut self) -> bool {
        let capacity = self.memory.capacity;
        if self.len < capacity / 4 {
            self.span = 0;
            for_each_entry(&self.memory, &self.present, |key, _| self.span = self.span.max(key + 1));
            self.rebuild();
        }
        self.memory.capacity < capacity
    }

    /// Makes room for one more key. Chooses an array, unless that is large and over twice a hash table's size.
    #[cold]
    fn rebuild(&mut self) {
        let round = |cells: u64| u32::try_from(cells.next_power_of_two()).expect("keys are below 2^31");
        let (keys, cells) = (round(self.span.into()), round(2 * u64::from(self.len) + 2));
        let (array, table) = (Memory::new(Layout::new::<()>(), self.memory.shape), hashed::cells(self.memory.shape));
        let array_bytes = u64::from(keys) * u64::from(array.stride) + u64::from(keys) / 8;
        let (memory, words) = if array_bytes <= SMALL_ARRAY.max(2 * u64::from(cells) * u64::from(table.stride)) {
            (array.zeroed(keys), keys.div_ceil(64))
        } else {
            (table.zeroed(cells), 0)
        };
        self.filter = Filter::new(if words == 0 { cells as usize } else { 0 });
        let present = mem::replace(&mut self.present, vec![0; words as usize].into());
        let memory = mem::replace(&mut self.memory, memory);
        // SAFETY: there is room for each key. A value moves once, and the old memory drops none.
        for_each_entry(&memory, &present, |key, value| unsafe { self.place(key, value) });
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        if let Some(drop) = self.memory.shape.drop {
            // SAFETY: the value is in use.
            for_each_entry(&self.memory, &self.present, |_, value| unsafe { drop(value) });
        }
    }
}

#[inline]
fn has_bit(words: &[u64], key: u32) -> bool {
    words.get(key as usize / 64).is_some_and(|bits| bits >> (key % 64) & 1 == 1)
}

/// Passes each key to `visit`, with the address of its value. `memory` and `present` are a table's fields.
fn for_each_entry(memory: &Memory, present: &[u64], mut visit: impl FnMut(u32, *mut u8)) {
    if present.is_empty() {
        hashed::entries(memory).for_each(|(key, cell)| visit(key, memory.value(cell)));
    }
    for (block, &bits) in (0..).zip(present) {
        ones(bits).map(|position| block * 64 + position).for_each(|key| visit(key, memory.value(key as usize)));
    }
}
