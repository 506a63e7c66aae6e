//! The sparse form of a table: linear probing, at most half full, without tombstones.
//!
//! A cell's head is its tag: the key plus one, or 0 if it is empty. Every function here takes memory
//! that was made from [`cells`], zeroed, with a capacity that is a power of two.

use std::{alloc::Layout, ptr};

use super::filter::Filter;
use crate::storage::{Shape, memory::Memory};

/// The layout of the cells, with no room yet.
pub(super) fn cells(shape: &'static Shape) -> Memory {
    Memory::new(Layout::new::<u32>(), shape)
}

/// Where `key` falls among the cells, by Fibonacci hashing. The low 32 bits are a fraction.
#[inline]
pub(super) fn position(memory: &Memory, key: u32) -> u64 {
    u64::from(key.wrapping_mul(0x9e37_79b9)) * u64::from(memory.capacity)
}

/// The cell where the search for `key` starts. It is below the capacity.
#[inline]
pub(super) fn home(memory: &Memory, key: u32) -> usize {
    (position(memory, key) >> 32) as usize
}

#[inline]
pub(super) fn next(memory: &Memory, cell: usize) -> usize {
    (cell + 1) & (memory.capacity as usize - 1)
}

/// The tag of a cell that is below the capacity.
#[inline]
fn tag(memory: &Memory, cell: usize) -> u32 {
    // SAFETY: the cell exists, and its tag is initialised.
    unsafe { memory.cell(cell).cast::<u32>().read() }
}

#[inline]
pub(super) fn key_in(memory: &Memory, cell: usize) -> Option<u32> {
    tag(memory, cell).checked_sub(1)
}

/// The cell of `key`, and the address of its value.
#[inline]
pub(super) fn find(memory: &Memory, filter: &Filter, key: u32) -> Option<(usize, *mut u8)> {
    // Widened, so that no key matches the empty tag.
    let has_key = |cell: usize| u64::from(tag(memory, cell)) == u64::from(key) + 1;
    let mut cell = home(memory, key);
    if !has_key(cell) && !filter.may_have(memory, key) {
        return None;
    }
    while !has_key(cell) {
        key_in(memory, cell)?;
        cell = next(memory, cell);
    }
    Some((cell, memory.value(cell)))
}

/// The cell that [`insert`] will give to `key`.
#[inline]
pub(super) fn vacancy(memory: &Memory, key: u32) -> usize {
    let mut cell = home(memory, key);
    while key_in(memory, cell).is_some() {
        cell = next(memory, cell);
    }
    cell
}

/// Gives a cell to a key that is absent and below `u32::MAX`. The caller writes the value.
#[inline]
pub(super) fn insert(memory: &mut Memory, filter: &mut Filter, key: u32) -> usize {
    filter.add(memory, key);
    let cell = vacancy(memory, key);
    // SAFETY: the cell exists.
    unsafe { memory.cell(cell).cast::<u32>().write(key + 1) };
    cell
}

/// Removes `key`, and returns the empty cell in which its value is left.
pub(super) fn remove(memory: &mut Memory, filter: &mut Filter, key: u32) -> Option<usize> {
    let (mut hole, mask) = (find(memory, filter, key)?.0, memory.capacity as usize - 1);
    let mut cell = next(memory, hole);
    // Later keys move back into the hole, so that the hole cuts no search short.
    while let Some(other) = key_in(memory, cell) {
        if cell.wrapping_sub(home(memory, other)) & mask >= cell.wrapping_sub(hole) & mask {
            // SAFETY: two different cells of this table.
            unsafe { ptr::swap_nonoverlapping(memory.cell(hole), memory.cell(cell), memory.stride as usize) };
            hole = cell;
        }
        cell = next(memory, cell);
    }
    // SAFETY: the cell exists.
    unsafe { memory.cell(hole).cast::<u32>().write(0) };
    filter.forget(memory, key);
    Some(hole)
}

/// Each key with its cell, in no order.
pub(super) fn entries(memory: &Memory) -> impl Iterator<Item = (u32, usize)> {
    (0..memory.capacity as usize).filter_map(|cell| Some((key_in(memory, cell)?, cell)))
}
