//! A map from slots to rows that lives for one tick.

use std::hint::select_unpredictable;

use crate::base::NONE;

/// An array if the slots are few for the entries that it has held, and a sparse hash table otherwise.
///
/// Clearing writes nothing. A row is stored plus `base`, which then moves past all that is stored.
pub(crate) struct EntityMap {
    /// By slot.
    array: Vec<u32>,
    /// Only the first `capacity` are in use.
    cells: Vec<Cell>,
    /// 0 while the map is the array, or empty.
    capacity: u32,
    base: u32,
    len: u32,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    slot: u32,
    stored: u32,
}

/// The array is used once there is an entry for this many slots.
const SPARSEST: usize = 128;

/// Evaluates `$body` with the map's [`Writer`]. It is compiled once for each form of map, so that a
/// loop in it does not ask which.
macro_rules! with_writer {
    ($map:expr, |$writer:ident| $body:expr) => {
        if $map.is_hashed() {
            let $writer = &mut $map.writer::<true>();
            $body
        } else {
            let $writer = &mut $map.writer::<false>();
            $body
        }
    };
}
pub(super) use with_writer;

impl Default for EntityMap {
    fn default() -> Self {
        Self { array: Vec::new(), cells: Vec::new(), capacity: 0, base: 1, len: 0 }
    }
}

impl EntityMap {
    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Makes room for `more` entries, all below `slots`.
    #[inline]
    pub fn reserve(&mut self, more: usize, slots: usize) {
        let entries = self.len() + more;
        if self.capacity == 0 && slots <= self.array.len() || 3 * entries <= self.capacity as usize {
            return;
        }
        self.grow(entries, slots);
    }

    fn grow(&mut self, entries: usize, slots: usize) {
        let used = self.capacity as usize;
        // An array that is nearly long enough has been worth its memory already.
        if slots <= (SPARSEST * entries).max(2 * self.array.len()) || used == 0 && self.len > 0 {
            self.array.resize(slots.max(self.array.len()), 0);
            for cell in self.cells[..used].iter().filter(|cell| cell.stored >= self.base) {
                self.array[cell.slot as usize] = cell.stored;
            }
            self.capacity = 0;
            return;
        }
        let capacity = (6 * entries).next_power_of_two();
        if self.cells.len() < capacity + used {
            self.cells.resize(capacity + used, Cell::default());
        }
        // The entries wait behind the new table.
        self.cells.copy_within(..used, capacity);
        self.cells[..used].fill(Cell::default());
        self.capacity = capacity as u32;
        for waiting in capacity..capacity + used {
            let cell = std::mem::take(&mut self.cells[waiting]);
            if cell.stored >= self.base {
                let at = find(&self.cells[..capacity], self.base, cell.slot);
                self.cells[at] = cell;
            }
        }
    }

    /// The row of `slot`, or [`NONE`].
    #[inline]
    pub fn get(&self, slot: u32) -> u32 {
        self.reader()(slot)
    }

    /// `get`, in a form that a loop can keep in registers.
    #[inline]
    pub fn reader(&self) -> impl Fn(u32) -> u32 + Copy {
        let (array, cells, base) = (&self.array[..], &self.cells[..self.capacity as usize], self.base);
        move |slot| {
            let stored = match cells {
                [] => array.get(slot as usize).copied().unwrap_or(0),
                _ => cells[find(cells, base, slot)].stored,
            };
            select_unpredictable(stored >= base, stored.wrapping_sub(base), NONE)
        }
    }

    /// Maps `slot` to `row` unless it has a row already, and returns the row that it now has.
    #[inline]
    pub fn insert(&mut self, slot: u32, row: u32) -> u32 {
        with_writer!(self, |map| map.insert(slot, row))
    }

    #[inline]
    pub fn is_hashed(&self) -> bool {
        self.capacity > 0
    }

    /// `HASHED` must be [`is_hashed`](Self::is_hashed).
    #[inline]
    pub fn writer<const HASHED: bool>(&mut self) -> Writer<'_, HASHED> {
        let (array, cells) = (&mut self.array[..], &mut self.cells[..self.capacity as usize]);
        Writer { array, cells, base: self.base, added: 0, len: &mut self.len }
    }

    /// Changes the row of a slot that has one.
    #[inline]
    pub fn replace(&mut self, slot: u32, row: u32) {
        with_writer!(self, |map| map.replace(slot, row));
    }

    /// Empties a map whose rows are all below `end`.
    #[inline]
    pub fn clear(&mut self, end: u32) {
        (self.capacity, self.len, self.base) = (0, 0, self.base + end);
        if self.base > 1 << 31 {
            self.array.fill(0);
            self.cells.fill(Cell::default());
            self.base = 1;
        }
    }
}

/// Writes to a map that has room, from registers and without a branch on whether a slot is new.
pub(crate) struct Writer<'a, const HASHED: bool> {
    array: &'a mut [u32],
    cells: &'a mut [Cell],
    base: u32,
    added: u32,
    len: &'a mut u32,
}

impl<const HASHED: bool> Writer<'_, HASHED> {
    #[inline(always)]
    fn stored(&mut self, slot: u32) -> &mut u32 {
        if !HASHED {
            return &mut self.array[slot as usize];
        }
        let cell = &mut self.cells[find(self.cells, self.base, slot)];
        cell.slot = slot;
        &mut cell.stored
    }

    /// Maps `slot` to what `choose` makes of its row, or of `row` if it has none. Returns that old row.
    #[inline(always)]
    pub fn update(&mut self, slot: u32, row: u32, choose: impl FnOnce(u32) -> u32) -> u32 {
        let (base, stored) = (self.base, self.stored(slot));
        let (old, is_new) = stored.overflowing_sub(base);
        let old = select_unpredictable(is_new, row, old);
        *stored = base + choose(old);
        self.added += u32::from(is_new);
        old
    }

    /// As [`EntityMap::insert`].
    #[inline(always)]
    pub fn insert(&mut self, slot: u32, row: u32) -> u32 {
        self.update(slot, row, |old| old)
    }

    /// Maps `slot` to `row`, and returns the row that it had, or else `row`.
    #[inline(always)]
    pub fn replace(&mut self, slot: u32, row: u32) -> u32 {
        self.update(slot, row, |_| row)
    }
}

impl<const HASHED: bool> Drop for Writer<'_, HASHED> {
    #[inline]
    fn drop(&mut self) {
        *self.len += self.added;
    }
}

/// The cell of `slot`, or the empty one where it belongs.
#[inline]
fn find(cells: &[Cell], base: u32, slot: u32) -> usize {
    let mut at = ((u64::from(slot.wrapping_mul(0x9e37_79b9)) * cells.len() as u64) >> 32) as usize;
    // One branch, which is predictable whether or not the slot is there.
    while select_unpredictable(cells[at].stored >= base, cells[at].slot, slot) != slot {
        at = (at + 1) & (cells.len() - 1);
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Through the public API this would take two billion facts.
    #[test]
    fn no_entry_comes_back_when_the_base_starts_again() {
        const ROWS: u32 = 1 << 29;
        for (slots, is_hashed) in [(16, false), (1 << 20, true)] {
            let mut map = EntityMap::default();
            for slot in 0..16 {
                map.reserve(1, slots);
                assert_eq!((map.is_hashed(), map.insert(slot, ROWS - 1)), (is_hashed, ROWS - 1));
                assert!((0..16).all(|other| map.get(other) == if other == slot { ROWS - 1 } else { NONE }));
                map.clear(ROWS);
            }
        }
    }
}
