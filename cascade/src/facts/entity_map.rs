//! A map from slots to rows that lives for one tick.

use crate::link::NONE;

/// An array if the slots are few for the entries expected, and a sparse hash table otherwise.
/// Clearing costs what this tick reserved, not what an earlier one did.
#[derive(Default)]
pub(crate) struct EntityMap {
    /// All empty beyond `capacity`.
    cells: Vec<Cell>,
    capacity: u32,
    /// 1 in an array.
    factor: u32,
    shift: u32,
    len: u32,
    /// Holds the entries while the map grows.
    spare: Vec<Cell>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The slot plus one, or 0 if the cell is empty.
    tag: u32,
    row: u32,
}

impl EntityMap {
    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Makes room for `more` entries, all below `slots`.
    #[inline]
    pub fn reserve(&mut self, more: usize, slots: usize) {
        let needed = if self.factor == 1 { slots } else { 2 * (self.len() + more) };
        if needed > self.capacity as usize {
            self.grow(self.len() + more, slots);
        }
    }

    fn grow(&mut self, entries: usize, slots: usize) {
        self.spare.clear();
        self.spare.extend(self.cells[..self.capacity as usize].iter().filter(|cell| cell.tag != 0));
        self.clear();
        let (array, hashed) = (slots.next_power_of_two(), (4 * entries).next_power_of_two());
        (self.capacity, self.factor, self.shift) =
            if array <= 2 * hashed { (array as u32, 1, 0) } else { (hashed as u32, 0x9e37_79b9, 32 - hashed.ilog2()) };
        if self.cells.len() < self.capacity as usize {
            self.cells = vec![Cell::default(); self.capacity as usize];
        }
        for entry in 0..self.spare.len() {
            self.insert(self.spare[entry].tag - 1, self.spare[entry].row);
        }
    }

    /// The cell of `slot`, or the empty one where it belongs. In an array it may be out of range.
    #[inline]
    fn cell_of(&self, slot: u32) -> usize {
        let mut at = (slot.wrapping_mul(self.factor) >> self.shift) as usize;
        if self.factor > 1 {
            while self.cells[at].tag != 0 && self.cells[at].tag != slot.wrapping_add(1) {
                at = (at + 1) & (self.capacity as usize - 1);
            }
        }
        at
    }

    /// The row of `slot`, or [`NONE`].
    #[inline]
    pub fn get(&self, slot: u32) -> u32 {
        match self.cells.get(self.cell_of(slot)) {
            Some(cell) if cell.tag != 0 => cell.row,
            _ => NONE,
        }
    }

    /// Maps `slot` to `row` unless it has a row already, and returns the row that it now has.
    #[inline]
    pub fn insert(&mut self, slot: u32, row: u32) -> u32 {
        let at = self.cell_of(slot);
        let cell = &mut self.cells[at];
        let is_new = cell.tag == 0;
        *cell = Cell { tag: slot + 1, row: std::hint::select_unpredictable(is_new, row, cell.row) };
        self.len += u32::from(is_new);
        cell.row
    }

    /// Changes the row of a slot that has one.
    #[inline]
    pub fn replace(&mut self, slot: u32, row: u32) {
        let at = self.cell_of(slot);
        self.cells[at].row = row;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.cells[..self.capacity as usize].fill(Cell::default());
        (self.capacity, self.factor, self.shift, self.len) = (0, 0, 0, 0);
    }
}
