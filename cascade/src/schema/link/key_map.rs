//! A hash map from declarations' keys, in a slice whose length is a power of two.

use super::NONE;

/// A cell of the map. A map is never full.
#[derive(Clone, Copy)]
pub struct Entry {
    /// 0 if the cell is empty.
    pub(crate) key: u64,
    /// In the directory, the type's number. Among the linker's `seen`, 0 marks a rule that was found
    /// again or left out, and a feature whose confinement is checked.
    pub(crate) index: u32,
    /// The last walk that visited the declaration.
    pub(crate) walk: u32,
}

impl Entry {
    pub(crate) const EMPTY: Self = Self { key: 0, index: NONE, walk: 0 };
}

/// The cell that holds `key`, or the empty one where it belongs.
#[inline]
pub(super) const fn cell_of(map: &[Entry], key: u64) -> usize {
    let mask = map.len() - 1;
    let mut cell = key as usize & mask;
    while map[cell].key != key && map[cell].key != 0 {
        cell = (cell + 1) & mask;
    }
    cell
}

/// The index stored for `key`, or [`NONE`].
#[inline]
pub(crate) const fn look_up(map: &[Entry], key: u64) -> u32 {
    map[cell_of(map, key)].index
}

/// Marks a rule that `without` leaves out: every walk treats it as already visited.
pub(super) const LEFT_OUT: u32 = u32::MAX;

/// Records that `walk` has come to `key`, and tells whether this is the first time.
pub(super) const fn first_visit(map: &mut [Entry], key: u64, walk: u32) -> bool {
    let entry = &mut map[cell_of(map, key)];
    let first = entry.walk != walk && entry.walk != LEFT_OUT;
    if first {
        (entry.key, entry.walk) = (key, walk);
    }
    first
}
