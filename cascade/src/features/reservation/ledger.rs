//! A target's reservations while a tick's claims are answered.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use super::{Denial, Mode, Reservation};
use crate::Entity;

/// Orders reservations by falling priority, and then oldest first.
type Rank = (Reverse<i32>, usize);

/// Keeps a running total, so that only a claim that may displace someone looks at every holder.
#[derive(Clone, Default)]
pub(super) struct Ledger {
    held: BTreeMap<Rank, Reservation>,
    ranks: BTreeMap<Entity, Rank>,
    units: u64,
    inserted: usize,
}

impl Ledger {
    /// Adds the newest reservation, in place of its owner's old one.
    pub(super) fn insert(&mut self, reservation: Reservation) {
        self.remove(reservation.owner);
        let rank = (Reverse(reservation.priority), self.inserted);
        self.held.insert(rank, reservation);
        self.ranks.insert(reservation.owner, rank);
        self.units += reservation.mode.units();
        self.inserted += 1;
    }

    pub(super) fn remove(&mut self, owner: Entity) {
        if let Some(removed) = self.ranks.remove(&owner).and_then(|rank| self.held.remove(&rank)) {
            self.units -= removed.mode.units();
        }
    }

    /// The owners that must go for `claim` to fit. Each holder in turn stays if it fits beside it.
    pub(super) fn make_room(&self, claim: Reservation, capacity: u64) -> Result<BTreeSet<Entity>, Denial> {
        let mut left = capacity.checked_sub(claim.mode.units()).ok_or(Denial::Rejected)?;
        let others = || self.held.values().filter(|other| other.owner != claim.owner);
        let can_share = |other: &Reservation| claim.mode != Mode::Exclusive && other.mode != Mode::Exclusive;
        let leaves_room = |units: u64, left: u64| claim.mode.units() == 0 || units <= left;

        let mut displaced = BTreeSet::new();
        let Some(weakest) = others().next_back() else { return Ok(displaced) };
        let own_units = self.ranks.get(&claim.owner).map_or(0, |rank| self.held[rank].mode.units());
        // An exclusive holder is alone, so to share with one holder is to share with all.
        if can_share(weakest) && leaves_room(self.units - own_units, left) {
            return Ok(displaced);
        }
        if weakest.priority >= claim.priority {
            return Err(Denial::Blocked);
        }

        for other in others() {
            if can_share(other) && leaves_room(other.mode.units(), left) {
                left = left.saturating_sub(other.mode.units());
            } else if other.priority < claim.priority {
                displaced.insert(other.owner);
            } else {
                return Err(Denial::Blocked);
            }
        }
        Ok(displaced)
    }

    /// The reservations, by rank.
    pub(super) fn into_held(self) -> Vec<Reservation> {
        self.held.into_values().collect()
    }
}
