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
        let apart = stamps.iter().position(|Stamp { entity, .. }| {
            let bit = 1 << (entity.slot() % 64);
            !is_alive(entity) || {
                let word = &mut bits[entity.slot() as usize / 64];
                std::mem::replace(word, *word | bit) & bit != 0
            }
        });
        match apart.unwrap_or(stamps.len()) {
            marked if marked > bits.len() / 8 => bits.fill(0),
            marked => stamps.iter().take(marked).for_each(|stamp| bits[stamp.entity.slot() as usize / 64] = 0),
        }
        apart.is_none()
    }

    #[inline]
    pub fn rows(&mut self, len: usize) -> &mut [u32] {
        if self.rows.len() < len {
            self.rows.resize(len, 0);
        }
        &mut self.rows[..len]
    }
}
