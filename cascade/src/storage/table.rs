//! An erased map from small integers to values.

use std::{
    alloc::Layout,
    any::TypeId,
    marker::PhantomData,
    mem::{self, MaybeUninit},
    ptr,
};

use super::{
    Borrowed, Owned, Rows, Shape,
    memory::{Cell, Memory, copy, prefetch, with_known_size},
    shape::check_type,
};

/// A map that is an array while its keys are dense and a hash table while they are not.
///
/// A cell's head is its tag: the key plus one, or 0 if it is empty. Both forms look first in the
/// key's *home* cell, so the common look-up is one cache miss and has no branch on the form. The
/// hash table probes linearly, is at most half full, and leaves no tombstones.
pub struct Table {
    memory: Memory,
    homes: Homes,
    len: u32,
    /// One more than the greatest key so far.
    span: u32,
}

/// Maps keys to home cells, always below the capacity.
#[derive(Clone, Copy)]
struct Homes {
    factor: u64,
    /// The capacity, which is a power of two, less one.
    mask: u32,
}

impl Homes {
    fn array(capacity: u32) -> Self {
        Self { factor: 1 << 32, mask: capacity - 1 }
    }

    /// Fibonacci hashing, with the factor shifted so that the product's top bits land under the mask.
    fn hashed(capacity: u32) -> Self {
        Self { factor: 0x9e37_79b9_7f4a_7c15 >> (32 - capacity.ilog2()) | 1, mask: capacity - 1 }
    }

    #[inline]
    fn of(self, key: u32) -> usize {
        (((key as u64).wrapping_mul(self.factor) >> 32) as u32 & self.mask) as usize
    }

    #[inline]
    fn is_array(self) -> bool {
        self.factor == 1 << 32
    }
}

impl Table {
    pub fn new(shape: &'static Shape) -> Self {
        let memory = Memory::new(Layout::new::<u32>(), shape).zeroed(1);
        Self { memory, homes: Homes::array(1), len: 0, span: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn contains(&self, key: u32) -> bool {
        self.find(key).is_some()
    }

    #[inline]
    pub fn get(&self, key: u32) -> Option<Borrowed<'_>> {
        let value = self.memory.value(self.find(key)?);
        // SAFETY: the cell is in use, and `self` stays borrowed.
        Some(unsafe { Borrowed::from_raw(value, self.memory.shape) })
    }

    /// The typed view. Panics unless the values are `T`s.
    #[inline]
    pub fn of<T: 'static>(&self) -> TableOf<'_, T> {
        check_type(self.memory.type_id, const { TypeId::of::<T>() });
        TableOf { probe: self.probe(), value: PhantomData }
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self, key: u32) -> Option<&mut T> {
        check_type(self.memory.type_id, const { TypeId::of::<T>() });
        let cell = self.probe().find(key, const { size_of::<Cell<u32, T>>() });
        // SAFETY: a cell that is found holds a `T`, and `self` stays borrowed.
        unsafe { cell.cast::<Cell<u32, T>>().as_mut() }.map(|cell| &mut cell.value)
    }

    /// Stores `value`, drops the one that it replaces, and tells whether the key is new.
    #[inline]
    pub fn insert(&mut self, key: u32, value: Owned<'_>) -> bool {
        let is_ready = self.homes.is_array() && key <= self.homes.mask && self.tag(key as usize) == 0;
        let is_new = is_ready || self.make_room(key);
        let from = value.release(self.memory.type_id);
        // SAFETY: the value is of our type and now ours, and the key is absent and has room.
        unsafe { self.place(key + 1, from) };
        (self.len, self.span) = (self.len + 1, self.span.max(key + 1));
        is_new
    }

    /// Drops any value of `key` and makes room for another. Tells whether there was none.
    fn make_room(&mut self, key: u32) -> bool {
        let tag = key.checked_add(1).expect("a key is below u32::MAX");
        let is_new = self.remove(key).is_none();
        self.span = self.span.max(tag);
        let full =
            if self.homes.is_array() { key >= self.memory.capacity } else { self.len >= self.memory.capacity / 2 };
        if full {
            self.rebuild();
        }
        is_new
    }

    #[inline]
    pub fn remove(&mut self, key: u32) -> Option<Owned<'_>> {
        let mut hole = self.find(key)?;
        if !self.homes.is_array() {
            hole = self.sink_to_end_of_run(hole);
        }
        self.len -= 1;
        // SAFETY: the cell exists. Without its tag the table forgets the value, whose bytes stay
        // untouched while `self` is borrowed.
        unsafe {
            self.memory.cell(hole).cast::<u32>().write(0);
            Some(Owned::from_raw(self.memory.value(hole), self.memory.shape))
        }
    }

    /// Whether look-ups are likely to miss the cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.memory.capacity as usize * self.memory.stride as usize > 1 << 22
    }

    /// Starts to load the cells of `keys`.
    #[inline]
    pub fn prefetch(&self, keys: impl Iterator<Item = u32>) {
        keys.for_each(|key| prefetch(self.memory.cell(self.homes.of(key))));
    }

    /// Exchanges the value of each row from `start` on with the one stored under its key, which must exist.
    pub fn exchange<H: Copy>(&mut self, rows: &mut Rows<H>, start: usize, key: impl Fn(H) -> u32) {
        check_type(self.memory.type_id, rows.memory.type_id);
        let (size, heads, probe) = (self.memory.value_size(), rows.heads(), self.probe());
        let (stride, offset) = (self.memory.stride as usize, self.memory.offset as usize);
        let (first, step) = (rows.memory.value(0), rows.memory.stride as usize);
        with_known_size!(
            size,
            for row in start..rows.len {
                let cell = probe.find(key(heads.get(row)), stride);
                assert!(!cell.is_null(), "the key exists");
                // SAFETY: two values of one type, in containers that we borrow exclusively.
                unsafe { ptr::swap_nonoverlapping(cell.add(offset), first.add(row * step), size) };
            }
        );
    }

    #[inline]
    fn probe(&self) -> Probe<'_> {
        Probe { start: self.memory.start.as_ptr(), homes: self.homes, table: self }
    }

    #[inline]
    fn tag(&self, cell: usize) -> u32 {
        // SAFETY: the masked cell exists, and its tag is initialised.
        unsafe { self.memory.cell(cell & self.homes.mask as usize).cast::<u32>().read() }
    }

    #[inline]
    fn next(&self, cell: usize) -> usize {
        (cell + 1) & self.homes.mask as usize
    }

    #[inline]
    fn find(&self, key: u32) -> Option<usize> {
        let mut cell = self.homes.of(key);
        loop {
            match self.tag(cell) {
                0 => return None,
                tag if tag - 1 == key => return Some(cell),
                _ if self.homes.is_array() => return None,
                _ => cell = self.next(cell),
            }
        }
    }

    /// Moves the later cells of a run up past `hole`, so that emptying the cell returned, which
    /// now holds `hole`'s value, breaks no probe.
    fn sink_to_end_of_run(&mut self, mut hole: usize) -> usize {
        let mask = self.homes.mask as usize;
        let mut cell = self.next(hole);
        while self.tag(cell) != 0 {
            let home = self.homes.of(self.tag(cell) - 1);
            if cell.wrapping_sub(home) & mask >= cell.wrapping_sub(hole) & mask {
                let (a, b) = (self.memory.cell(hole), self.memory.cell(cell));
                // SAFETY: two different cells of this table.
                unsafe { ptr::swap_nonoverlapping(a, b, self.memory.stride as usize) };
                hole = cell;
            }
            cell = self.next(cell);
        }
        hole
    }

    /// # Safety
    ///
    /// `value` is of our type and is moved in. The tag is absent, and the table has room for it.
    #[inline]
    unsafe fn place(&mut self, tag: u32, value: *const u8) {
        let mut cell = self.homes.of(tag - 1);
        while self.tag(cell) != 0 {
            cell = self.next(cell);
        }
        // SAFETY: the cell exists and is empty.
        unsafe {
            self.memory.cell(cell).cast::<u32>().write(tag);
            copy(value, self.memory.value(cell), self.memory.value_size());
        }
    }

    /// Makes room for one more key, as an array unless that is over twice the hash table's size.
    #[cold]
    fn rebuild(&mut self) {
        let round = |cells: u64| u32::try_from(cells.next_power_of_two()).expect("keys are below 2^31");
        let (array, hashed) = (round(self.span.into()), round(2 * u64::from(self.len) + 2));
        let homes = if array / 2 <= hashed { Homes::array(array) } else { Homes::hashed(hashed) };
        let memory = self.memory.zeroed(homes.mask + 1);
        let old = mem::replace(&mut self.memory, memory);
        self.homes = homes;
        for cell in 0..old.capacity as usize {
            // SAFETY: each old cell has a tag. A value moves once, and `old` drops none.
            unsafe {
                if let tag @ 1.. = old.cell(cell).cast::<u32>().read() {
                    self.place(tag, old.value(cell));
                }
            }
        }
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        let Some(drop) = self.memory.shape.drop else { return };
        for cell in (0..self.memory.capacity as usize).filter(|&cell| self.tag(cell) != 0) {
            // SAFETY: the cell is in use.
            unsafe { drop(self.memory.value(cell)) }
        }
    }
}

/// What a look-up needs, copied so that a loop can keep it in registers.
#[derive(Clone, Copy)]
struct Probe<'a> {
    start: *mut u8,
    homes: Homes,
    table: &'a Table,
}

impl Probe<'_> {
    /// The cell of `key`, or null. `stride` is the table's; a caller may know it as a constant.
    #[inline]
    fn find(&self, key: u32, stride: usize) -> *mut u8 {
        #[cold]
        #[inline(never)]
        fn away_from_home(table: &Table, key: u32) -> *mut u8 {
            table.find(key).map_or(ptr::null_mut(), |cell| table.memory.cell(cell))
        }
        // SAFETY: a home cell exists, and its tag is initialised.
        let (home, tag) = unsafe {
            let home = self.start.add(self.homes.of(key) * stride);
            (home, *(home as *const u32))
        };
        // Widened, so that no key matches the empty tag.
        if tag as u64 == key as u64 + 1 { home } else { away_from_home(self.table, key) }
    }
}

/// A [`Table`], typed.
pub struct TableOf<'a, T> {
    probe: Probe<'a>,
    value: PhantomData<&'a T>,
}

impl<'a, T> TableOf<'a, T> {
    #[inline]
    pub fn get(&self, key: u32) -> Option<&'a T> {
        let cell = self.probe.find(key, const { size_of::<Cell<u32, T>>() });
        if cell.is_null() {
            None
        } else {
            // SAFETY: the cell holds a `T`, and the table stays borrowed during `'a`.
            Some(unsafe { &(*(cell as *const Cell<u32, T>)).value })
        }
    }

    /// The 32 keys from `32 * leaf` on, if the table is an array that reaches so far.
    #[inline]
    pub fn leaf(&self, leaf: u32) -> Option<Leaf<'a, T>> {
        let Probe { start, homes, .. } = self.probe;
        let is_inside = homes.is_array() && leaf < (homes.mask + 1) / 32;
        // SAFETY: the cells exist and their tags are initialised, and the table stays borrowed during `'a`.
        is_inside.then(|| Leaf(unsafe { &*start.cast::<Cells<T>>().add(leaf as usize) }))
    }
}

type Cells<T> = [Cell<u32, MaybeUninit<T>>; 32];

/// Cells of an array in a row, in which a look-up has nothing to compute.
pub struct Leaf<'a, T>(&'a Cells<T>);

impl<'a, T> Leaf<'a, T> {
    /// The value of the key at `position`, which is below 32.
    #[inline]
    pub fn get(self, position: u32) -> Option<&'a T> {
        let cell = &self.0[position as usize];
        // SAFETY: a cell that has a tag holds a `T`.
        (cell.head != 0).then(|| unsafe { cell.value.assume_init_ref() })
    }
}

crate::base::copy!([T] Leaf<'_, T>);
crate::base::copy!([T] TableOf<'_, T>);

// SAFETY: it is a shared borrow of a table, which is `Sync`.
unsafe impl<T> Send for TableOf<'_, T> {}
// SAFETY: as above.
unsafe impl<T> Sync for TableOf<'_, T> {}
