//! Who may use what: a feature that ships with cascade, written as any game's would be.
//!
//! An *owner* emits [`Reserve`] for a *target*, and gets [`Granted`] or [`Refused`] in the same step.
//! The reservation lasts until the owner emits [`Release`] or is destroyed, or until it is [`Lost`].
//! What a step releases can be reserved from the next one on.
//!
//! ```
//! use cascade::{prelude::*, reservation::{self, Capacity, Holders, Mode, Reserve}};
//!
//! #[cascade::schema(reservation)]
//! struct Game;
//!
//! let mut sim = Simulation::new(Game);
//! let bench = sim.spawn(Capacity(2));
//! let [early, late, queen] = [(); 3].map(|()| sim.spawn(()));
//! let seat = Reserve::new(bench, Mode::Units(1));
//! sim.emit_all([(early, seat), (late, seat), (queen, Reserve { priority: 1, ..seat })]);
//! sim.tick()?;
//!
//! let seated = sim.get::<Holders>(bench).unwrap().iter().map(|held| held.owner);
//! assert!(seated.eq([queen, early]));
//! # Ok::<(), TickError>(())
//! ```
//!
//! The answers wait for all the step's requests, so a rule that asks again because of an answer sends its `Reserve`
//! through [`Then`].
//!
//! To reserve something that is no entity, such as a cell or a time slot, see [`Keys`].
//!
//! All the requests for one target in a step are answered in one pass over its holders.

pub(crate) mod bundles;
mod keys;
mod ledger;
mod prefix_sums;
mod rules;

use crate::prelude::*;
pub use keys::{Key, KeyGranted, KeyLost, KeyRefused, Keyed, Keys, ReleaseKey, ReserveKey};
pub(crate) use keys::{Located, target_of};
use rules::Review;

crate::register!(rules);

/// How an owner uses a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Mode {
    /// No other owner may hold the target.
    Exclusive,
    /// Any number of other owners may hold the target too, but not exclusively.
    Shared,
    /// As `Shared`, and takes this much of the target's [`Capacity`].
    Units(u32),
}

impl Mode {
    fn units(self) -> u64 {
        if let Self::Units(units) = self { units.into() } else { 0 }
    }
}

/// How many [units](Mode::Units) of a target can be reserved at once. A target without this output has a capacity of 0.
///
/// A game may write a committer for it. Lowering it takes no reservation away.
#[output(name = "reservation::Capacity")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Capacity(pub u32);

/// Asks for a reservation. Emit it on the owner. If granted, it replaces the owner's old one of that target.
///
/// A step's requests are answered by priority, and then oldest first. If an owner has several requests for one target,
/// the newest counts.
#[fact(name = "reservation::Reserve")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reserve {
    /// What to reserve.
    pub target: Entity,
    /// How the owner uses the target.
    pub mode: Mode,
    /// The request displaces reservations of a lower priority, if that makes room for it.
    #[priority]
    pub priority: i32,
    /// The reservation expires this many ticks after the grant, and others can have the target in that same tick. 0
    /// counts as 1. With `None` it never expires.
    pub ticks: Option<u32>,
}

impl Reserve {
    /// Makes a request with priority 0 and no expiry.
    pub fn new(target: Entity, mode: Mode) -> Self {
        Self { target, mode, priority: 0, ticks: None }
    }
}

/// Gives reservations up, even those that are granted in this step. Emit it on the owner.
#[fact(set, name = "reservation::Release")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Release {
    /// Releases the owner's reservation of this target, if it has one.
    Target(Entity),
    /// Releases all of the owner's reservations.
    All,
}

/// Tells an owner that it has the reservation.
#[fact(set, name = "reservation::Granted")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Granted {
    /// The target that the owner asked for.
    pub target: Entity,
}

/// Tells an owner that it does not get the reservation.
#[fact(set, name = "reservation::Refused")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Refused {
    /// The target that the owner asked for.
    pub target: Entity,
    /// Why the request was refused.
    pub reason: Denial,
}

/// Why a request was [`Refused`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Denial {
    /// Waiting will not help: the target is not alive, or its whole capacity is too small.
    Rejected,
    /// Reservations from earlier steps or ticks are in the way.
    Blocked,
    /// There was room, but another request of this step took it.
    LostConflict,
}

/// Tells an owner that its reservation ends with this step, though it has not released it.
#[fact(set, name = "reservation::Lost")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lost {
    /// The target that the owner held.
    pub target: Entity,
    /// Why the reservation ends.
    pub reason: Loss,
}

/// Why a reservation was [`Lost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Loss {
    /// Its time is up.
    Expired,
    /// This other owner's request has a higher priority.
    Displaced(Entity),
    /// The target is being destroyed.
    Destroyed,
}

/// One owner's hold on a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reservation {
    /// The entity that has the reservation.
    pub owner: Entity,
    /// How the owner uses the target.
    pub mode: Mode,
    /// The priority of the request that was granted.
    pub priority: i32,
    /// The tick in which it expires.
    pub expires: Option<u64>,
}

/// The reservations of a target. A target that nobody holds has no such output.
#[output(name = "reservation::Holders")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Holders {
    held: Vec<Reservation>,
    /// The timer for the earliest expiry. There is only one, so that renewals leave no timers behind.
    review: Option<Timer<Review>>,
}

impl Holders {
    /// The reservations, by falling priority and then oldest first. The last is the first to be displaced.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Reservation> {
        self.held.iter()
    }

    /// The reservation of `owner`, if it has one.
    pub fn of(&self, owner: Entity) -> Option<&Reservation> {
        self.iter().find(|held| held.owner == owner)
    }
}

/// The targets of an owner's reservations. An owner that holds none has no such output.
#[output(name = "reservation::Reserved")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reserved(Vec<Entity>);

impl Reserved {
    /// The targets, in the order of their handles.
    pub fn targets(&self) -> &[Entity] {
        &self.0
    }
}
