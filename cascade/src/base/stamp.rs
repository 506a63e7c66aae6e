//! What the engine knows of each fact besides its value.

use crate::Entity;

/// A fact's entity, and the fact's place in the tick's order.
#[derive(Clone, Copy, PartialEq, Eq)]
// In this order, `serial` and `root` are read as one word: the fact's `Order`.
#[repr(C)]
pub struct Stamp {
    pub(crate) entity: Entity,
    /// Numbers everything that the tick's rules make, from 1. A root has 0.
    pub(crate) serial: u32,
    /// The root that the fact descends from: an [`Origin`] in the top two bits, then the root's number.
    pub(crate) root: u32,
}

/// A stamp has no bit for a fifth [`Origin`], so overwrites count as spawns, with numbers above every slot.
const FIRST_OVERWRITE: u32 = 1 << 29;

impl Stamp {
    /// A placeholder in a parameter's source, until `fetch` puts in the call's cause.
    pub(crate) const NO_CAUSE: Self = Self::root(Entity::GLOBAL, Origin::Call, 0);

    /// The stamp of the root itself.
    #[inline]
    pub(crate) const fn root(entity: Entity, origin: Origin, number: u32) -> Self {
        Self { entity, root: (origin as u32) << 30 | number, serial: 0 }
    }

    /// The root of the overwrite at this position in the queue.
    pub(crate) const fn of_overwrite(entity: Entity, position: usize) -> Self {
        Self::root(entity, Origin::Spawn, FIRST_OVERWRITE + position as u32)
    }

    /// If the root is an overwrite, its position in the queue of overwrites.
    pub(crate) fn overwrite_number(self) -> Option<u32> {
        (self.root_number() as u32).checked_sub(FIRST_OVERWRITE).filter(|_| self.origin() == Origin::Spawn)
    }

    #[inline]
    pub(crate) fn order(self) -> Order {
        Order(u64::from(self.root) << 32 | u64::from(self.serial))
    }

    /// The same entity, at another place in the tick.
    #[inline]
    pub(crate) fn with_order(self, Order(order): Order) -> Self {
        Self { root: (order >> 32) as u32, serial: order as u32, ..self }
    }

    #[inline]
    pub(crate) fn origin(self) -> Origin {
        match self.root >> 30 {
            0 => Origin::Spawn,
            1 => Origin::Call,
            2 => Origin::Timer,
            _ => Origin::Input,
        }
    }

    /// The root's number among the roots of the same origin.
    #[inline]
    pub(crate) fn root_number(self) -> usize {
        (self.root % (1 << 30)) as usize
    }

    #[inline]
    pub(crate) fn is_root(self) -> bool {
        self.serial == 0
    }

    /// Whether this is the stamp of a call that no fact caused.
    #[inline]
    pub(crate) fn is_root_call(self) -> bool {
        self.is_root() && self.origin() == Origin::Call
    }
}

/// The kinds of root, oldest first. Given a choice, a call is blamed before a timer, and a timer before an input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The host's spawn, as the change that an `on_change` rule runs for. Its number is the entity's slot.
    /// Also an [overwrite](Stamp::of_overwrite), which is blamed as an input is.
    Spawn,
    /// An `each_tick` or `also_when_missing` call.
    Call,
    /// A timer or a reaction.
    Timer,
    Input,
}

/// A key that sorts the facts of one step, whatever their types. An older fact has a smaller key.
///
/// Facts are sorted by their [roots](crate#terms) first. So every fact that follows from the host's first input counts
/// as older than the second input, no matter when a rule emitted it.
///
/// [`Facts::ordered`](crate::Facts::ordered) gives it, so that a rule can interleave two types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Order(pub(crate) u64);
