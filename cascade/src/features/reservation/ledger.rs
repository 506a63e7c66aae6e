//! A target's reservations while a step's claims are answered.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{Denial, Mode, Reservation, prefix_sums::PrefixSums};
use crate::Entity;

/// Orders reservations by falling priority, and then oldest first.
type Rank = (Reverse<i32>, usize);

/// The ledger must get at most one claim per owner, by falling priority. So a claim can displace only reservations from
/// before the step, never a grant of this step. No claim has to visit the holders that stay.
#[derive(Clone)]
pub(super) struct Ledger {
    capacity: u64,
    /// The reservations from before the step, by rank. They stay in this list even after they end.
    earlier: Vec<Reservation>,
    held: BTreeMap<Rank, Reservation>,
    ranks: BTreeMap<Entity, Rank>,
    /// Position 0 has the total units of this step's grants. Position `1 + i` has the units of `earlier[i]`.
    units: PrefixSums,
    inserted: usize,
}

impl Ledger {
    pub fn new(mut earlier: Vec<Reservation>, capacity: u64) -> Self {
        // An edited save can list the reservations in any order.
        earlier.sort_by_key(|held| Reverse(held.priority));
        let (held, ranks, units) = (BTreeMap::new(), BTreeMap::new(), PrefixSums::new(1 + earlier.len()));
        let mut ledger = Self { capacity, earlier, held, ranks, units, inserted: 0 };
        (0..ledger.earlier.len()).for_each(|position| ledger.insert(ledger.earlier[position]));
        ledger
    }

    /// Grants `claim` if it fits, and gives the owners that it displaces. `before` is the ledger as the step began.
    pub fn answer(&mut self, claim: Reservation, before: &Self) -> Result<Vec<Entity>, Denial> {
        self.check(claim).map_err(|reason| before.check(claim).map_or(reason, |()| Denial::LostConflict))?;
        Ok(self.grant(claim))
    }

    /// Checks that `claim` fits beside the holders that it cannot displace.
    fn check(&self, claim: Reservation) -> Result<(), Denial> {
        let left = self.capacity.checked_sub(claim.mode.units()).ok_or(Denial::Rejected)?;
        let stays = |held: &Reservation| held.priority >= claim.priority;
        let own = self.ranks.get(&claim.owner).map(|rank| &self.held[rank]).filter(|own| stays(own));
        let is_blocked = match self.excluded_by(claim) {
            Some(strongest) => stays(strongest),
            None if claim.mode.units() == 0 => false,
            None => (self.units.first_above(left + own.map_or(0, |own| own.mode.units())))
                .is_some_and(|position| position == 0 || stays(&self.earlier[position - 1])),
        };
        if is_blocked { Err(Denial::Blocked) } else { Ok(()) }
    }

    /// Adds a claim that has passed the check, and gives the owners that it displaces. Each holder in turn stays if it
    /// fits beside the claim.
    fn grant(&mut self, claim: Reservation) -> Vec<Entity> {
        self.remove(claim.owner);
        let mut displaced = Vec::new();
        while let Some(owner) = self.excluded_by(claim).or_else(|| self.crowded_out_by(claim)).map(|held| held.owner) {
            self.remove(owner);
            displaced.push(owner);
        }
        self.insert(claim);
        displaced.sort_unstable();
        displaced
    }

    /// The reservations, by rank.
    pub fn into_held(self) -> Vec<Reservation> {
        self.held.into_values().collect()
    }

    /// The strongest other holder, if it cannot share with `claim`. An exclusive holder is always alone, so either all
    /// holders can share with `claim` or none can.
    fn excluded_by(&self, claim: Reservation) -> Option<&Reservation> {
        let strongest = self.held.values().find(|held| held.owner != claim.owner);
        strongest.filter(|held| held.mode == Mode::Exclusive || claim.mode == Mode::Exclusive)
    }

    /// The strongest holder whose units do not fit beside the units of `claim` and of the stronger holders.
    fn crowded_out_by(&self, claim: Reservation) -> Option<&Reservation> {
        let units = Some(claim.mode.units()).filter(|&units| units > 0)?;
        self.earlier.get(self.units.first_above(self.capacity - units)?.checked_sub(1)?)
    }

    /// Adds the newest reservation, in place of its owner's old one.
    fn insert(&mut self, reservation: Reservation) {
        self.remove(reservation.owner);
        let rank = (Reverse(reservation.priority), self.inserted);
        self.held.insert(rank, reservation);
        self.ranks.insert(reservation.owner, rank);
        self.count(rank, reservation.mode.units().cast_signed());
        self.inserted += 1;
    }

    fn remove(&mut self, owner: Entity) {
        if let Some((rank, removed)) = self.ranks.remove(&owner).and_then(|rank| self.held.remove_entry(&rank)) {
            self.count(rank, -removed.mode.units().cast_signed());
        }
    }

    fn count(&mut self, (_, age): Rank, units: i64) {
        self.units.add(if age < self.earlier.len() { 1 + age } else { 0 }, units);
    }
}
