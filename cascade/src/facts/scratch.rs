//! Working memory that all columns share, so that it stays in the cache.

use super::Stamp;
use crate::{Entity, storage::Heads};

#[derive(Default)]
pub(crate) struct Scratch {
    /// A bit for each slot. All 0 between uses.
    bits: Vec<u64>,
    /// A number for each row at hand.
    rows: Vec<u32>,
}

impl Scratch {
    /// Whether all the stamps are for different entities that `is_alive`, of slots below `slots`.
    #[inline]
    pub fn are_apart(&mut self, stamps: Heads<'_, Stamp>, slots: usize, is_alive: impl Fn(Entity) -> bool) -> bool {
        if self.bits.len() <= slots / 64 {
            self.bits.resize(slots / 64 + 1, 0);
        }
        let bits = &mut self.bits[..];
        let marked = mark(bits, stamps, is_alive);
        if marked > bits.len() / 8 {
            bits.fill(0);
        } else {
            stamps.take(marked).iter().for_each(|stamp| bits[stamp.entity.slot() as usize / 64] = 0);
        }
        marked == stamps.len()
    }

    #[inline]
    pub fn rows(&mut self, len: usize) -> &mut [u32] {
        if self.rows.len() < len {
            self.rows.resize(len, 0);
        }
        &mut self.rows[..len]
    }
}

/// Sets the bits of the stamps before the first that is dead or set already, and returns how many.
#[inline(never)]
fn mark(bits: &mut [u64], stamps: Heads<'_, Stamp>, is_alive: impl Fn(Entity) -> bool) -> usize {
    for row in 0..stamps.len() {
        let entity = stamps.get(row).entity;
        let Some(word) = bits.get_mut(entity.slot() as usize / 64).filter(|_| is_alive(entity)) else { return row };
        let marked = *word | 1 << (entity.slot() % 64);
        if std::mem::replace(word, marked) == marked {
            return row;
        }
    }
    stamps.len()
}
