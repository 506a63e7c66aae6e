//! Names a thing that a derived rule can read, in 32 bits.
//!
//! Two things may share a key, which only costs a needless call. The values of the rule's own output never share one.

/// One entity's value, one key of an index, one region, or all of an output.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub(super) u32);

/// Tells apart the outputs that one rule takes as `StateOf`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tag(pub u32);

/// The keys below this are the slots of the rule's own output. No world has more slots.
const OWN_SLOTS: u32 = 1 << 29;
const HASHED: u32 = 1 << 31;

impl Key {
    /// The key for every read of the rule's own output, except a read of one entity's value.
    pub const ALL_OF_OWN: Self = Self(OWN_SLOTS);

    /// The slot, if this is a value of the rule's own output.
    #[inline]
    pub fn own_slot(self) -> Option<u32> {
        (self.0 < OWN_SLOTS).then_some(self.0)
    }
}

impl Tag {
    /// The tag of the rule's own output.
    pub const OWN: Self = Self(0);

    /// The tag of another output, by its position among the outputs that the rule takes.
    pub fn other(position: usize) -> Self {
        Self(1 << 30 | (position as u32 % 32) << 24)
    }

    #[inline]
    pub fn value(self, slot: u32) -> Key {
        Key(self.0 + slot.min(OWN_SLOTS - 1))
    }

    /// The inverse of [`value`](Self::value). Any other key gives some number, which may be a slot.
    #[inline]
    pub fn slot_for(self, key: Key) -> u32 {
        key.0.wrapping_sub(self.0)
    }

    /// The slot, if `key` is that of a [value](Self::value) with this tag.
    pub fn slot_of(self, key: Key) -> Option<u32> {
        key.0.checked_sub(self.0).filter(|&slot| slot < if self == Self::OWN { OWN_SLOTS } else { 1 << 24 })
    }

    /// The key for a read of the whole output: which entities have it, and all their values.
    #[inline]
    pub fn whole(self) -> Key {
        self.part(usize::MAX, 0)
    }

    /// The key for the index key or region with this hash. `index` is the position of the index among the output's.
    #[inline]
    pub fn part(self, index: usize, hash: u64) -> Key {
        let salt = (self.0 >> 16 ^ index as u32).wrapping_mul(0x9e37_79b9);
        if self == Self::OWN { Key::ALL_OF_OWN } else { Key(HASHED | (hash as u32 ^ salt)) }
    }
}
