//! Entity handles.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    num::NonZeroU64,
};

/// The handle of an entity. Once the entity is destroyed, its handle stays dead, even when a new entity takes its slot.
///
/// Handles are ordered by slot, which is the order of queries and `each_tick` calls.
#[derive(Clone, Copy, PartialEq, Eq)]
// One word, so that a copy is one move. Packed, so that a row with an entity needs no padding.
#[repr(C, packed(4))]
pub struct Entity {
    /// The slot in the low half, and the generation, which is odd, in the high half. A slot's generation goes up at
    /// each spawn and each destruction, so an empty slot matches no handle.
    word: NonZeroU64,
}

static_assertions::assert_eq_size!(Option<Entity>, u64);

impl Entity {
    /// The entity that holds global facts and outputs. It is always alive.
    pub const GLOBAL: Self = Self::new(0, 1);

    #[inline]
    pub(crate) const fn new(slot: u32, generation: u32) -> Self {
        Self { word: NonZeroU64::new(((generation | 1) as u64) << 32 | slot as u64).expect("odd numbers are not 0") }
    }

    /// A small number that no other living entity has. After this entity has died, a new one may get the same number.
    #[inline]
    pub const fn slot(self) -> u32 {
        self.word.get() as u32
    }

    #[inline]
    pub(crate) const fn generation(self) -> u32 {
        (self.word.get() >> 32) as u32
    }

    /// The handle as one number, for the network or a script. For the first entity to have a slot, the number equals
    /// the slot.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.generation() as u64 >> 1) << 32 | self.slot() as u64
    }

    /// The inverse of [`to_bits`](Self::to_bits). Other numbers give `None` or a dead handle.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        if bits >> 63 == 0 { Some(Self::new(bits as u32, (bits >> 32 << 1) as u32)) } else { None }
    }
}

impl Ord for Entity {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.slot(), self.generation()).cmp(&(other.slot(), other.generation()))
    }
}

impl PartialOrd for Entity {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Entity {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.slot(), self.generation()).hash(hasher);
    }
}

/// Prints `#7`, or `#7v2` once the slot has been reused twice.
impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.slot(), self.generation() / 2) {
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
