//! Entity handles.

use std::{fmt, num::NonZeroU32};

/// The handle of an entity. Once its entity is destroyed it is dead for ever.
///
/// Handles are ordered by slot, which is the order of queries and `each_tick` calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    slot: u32,
    /// Odd. A slot counts up on each spawn and each destruction, so an empty one matches no handle.
    generation: NonZeroU32,
}

static_assertions::assert_eq_size!(Option<Entity>, u64);

impl Entity {
    /// The entity that holds global facts and outputs. It is always alive.
    pub const GLOBAL: Self = Self::new(0, 1);

    #[inline]
    pub(crate) const fn new(slot: u32, generation: u32) -> Self {
        Self { slot, generation: NonZeroU32::new(generation | 1).expect("odd numbers are not 0") }
    }

    /// A small number that no other living entity has. A later entity may get it again.
    #[inline]
    pub const fn slot(self) -> u32 {
        self.slot
    }

    #[inline]
    pub(crate) const fn generation(self) -> u32 {
        self.generation.get()
    }

    /// The handle as one number, for the network or a script. In a slot's first use it is the slot.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.generation() as u64 >> 1) << 32 | self.slot as u64
    }

    /// The inverse of [`to_bits`](Self::to_bits). Other numbers give `None` or a dead handle.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        if bits >> 63 == 0 { Some(Self::new(bits as u32, (bits >> 32 << 1) as u32)) } else { None }
    }
}

/// Prints `#7`, or `#7v2` once the slot has been reused twice.
impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.slot, self.generation() / 2) {
            (0, 0) => f.write_str("#global"),
            (slot, 0) => write!(f, "#{slot}"),
            (slot, reuses) => write!(f, "#{slot}v{reuses}"),
        }
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
