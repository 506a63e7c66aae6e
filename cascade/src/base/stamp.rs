//! What the engine knows of each fact besides its value.

use crate::Entity;

/// Whose a fact is, and where it came from.
#[derive(Clone, Copy)]
// In this order, `serial` and `root` are read as one word: the fact's `Order`.
#[repr(C)]
pub struct Stamp {
    pub(crate) entity: Entity,
    /// Counts from 1 all that the tick's rules make. A root has 0.
    pub(crate) serial: u32,
    /// The root that it descends from: an [`Origin`] in the top two bits, then a count.
    pub(crate) root: u32,
    /// The serial of the fact that caused it.
    pub(crate) parent: u32,
}

impl Stamp {
    /// Stands in a parameter's source until `fetch` puts in the call's cause.
    pub(crate) const NO_CAUSE: Self = Self::root(Entity::GLOBAL, Origin::Call, 0);

    /// The stamp of the root itself.
    #[inline]
    pub(crate) const fn root(entity: Entity, origin: Origin, count: u32) -> Self {
        Self { entity, root: (origin as u32) << 30 | count, serial: 0, parent: 0 }
    }

    #[inline]
    pub(crate) fn order(self) -> Order {
        Order(u64::from(self.root) << 32 | u64::from(self.serial))
    }

    #[inline]
    pub(crate) fn origin(self) -> Origin {
        match self.root >> 30 {
            0 => Origin::Call,
            1 => Origin::Timer,
            _ => Origin::Input,
        }
    }

    /// The root's place among those of its origin.
    #[inline]
    pub(crate) fn count(self) -> usize {
        (self.root % (1 << 30)) as usize
    }

    #[inline]
    pub(crate) fn is_root(self) -> bool {
        self.serial == 0
    }
}

/// The kinds of root, oldest first. Blame goes the other way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// An `each_tick` or `also_when_missing` call.
    Call,
    /// A timer or a reaction.
    Timer,
    Input,
}

/// A fact's place among the facts of its tick, whatever their types: an older one is less.
///
/// [`Facts::ordered`](crate::Facts::ordered) gives it, so that a rule can interleave two types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Order(u64);

impl Order {
    /// The root and the serial.
    #[inline]
    pub(crate) fn parts(self) -> (u32, u32) {
        ((self.0 >> 32) as u32, self.0 as u32)
    }
}
