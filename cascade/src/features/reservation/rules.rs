//! The rules that answer requests, and keep owners and targets in step.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use super::{
    Capacity, Denial, Granted, Holders, Loss, Lost, Refused, Release, Reservation, Reserve, Reserved,
    keys::KeyCapacity, ledger::Ledger,
};
use crate::prelude::*;

crate::register!(claim, decide, release, call_off_review, doom, evict_all, set_holders, set_reserved);

/// A request, on its target.
#[fact(set)]
pub(super) struct Claim(Reservation);

impl Claim {
    pub fn new(owner: Entity, Reserve { mode, priority, ticks, .. }: Reserve, tick: Tick) -> Self {
        let expires = ticks.map(|ticks| tick.0 + u64::from(ticks.max(1)));
        Self(Reservation { owner, mode, priority, expires })
    }
}

/// On a target: this owner's claim is refused, since its [bundle](super::bundles) cannot be granted whole.
#[fact(set)]
pub(super) struct Withdrawn {
    pub owner: Entity,
    pub reason: Denial,
}

/// A reservation of this target may have expired.
#[fact(name = "reservation::Review")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Review;

/// The target's holders after this step's claims, and before its releases.
#[fact]
pub(super) struct Decided(Holders);

/// On the target: this owner releases its reservation.
#[fact(set)]
pub(super) struct Vacated(Entity);

/// On the owner: it no longer holds this target, which it has released or which is being destroyed.
#[fact(set)]
struct Dropped(Entity);

/// On a target that is being destroyed.
#[fact]
struct Doomed;

#[reducer(on = Reserve)]
fn claim(owner: Entity, request: &Reserve, state: State, tick: Tick, claims: Emit<Claim>) -> Option<Refused> {
    let target = request.target;
    if !state.is_alive(target) {
        return Some(Refused { target, reason: Denial::Rejected });
    }
    claims.emit(target, Claim::new(owner, *request, tick));
    None
}

/// This rule reads neither `Release` nor `Destroy`, so an answer may lead to either without a cycle.
///
/// If it took a derived `Capacity` by reference, the claims of a key's newborn entity would wait a step.
#[reduce_when(any(Claim, Review))]
#[expect(clippy::too_many_arguments, reason = "a signature lists all that its rule reads and emits")]
fn decide(
    target: Entity,
    claims: Facts<Claim>,
    withdrawn: Facts<Withdrawn>,
    holders: Option<&Holders>,
    capacities: StateOf<Capacity>,
    key: Option<&KeyCapacity>,
    tick: Tick,
    later: Later<Review>,
    granted: Emit<Granted>,
    refused: Emit<Refused>,
    lost: Emit<Lost>,
) -> Decided {
    for held in holders.into_iter().flat_map(Holders::iter).filter(|held| has_expired(held, tick)) {
        lost.emit(held.owner, Lost { target, reason: Loss::Expired });
    }

    let before = open_ledger(holders, capacities.get(target), key, tick);
    let (mut ledger, withdrawn) =
        (before.clone(), BTreeMap::from_iter(withdrawn.iter().map(|it| (it.owner, it.reason))));
    for claim in in_turn(claims) {
        match withdrawn.get(&claim.owner).map_or_else(|| ledger.answer(claim, &before), |&reason| Err(reason)) {
            Ok(displaced) => {
                for owner in displaced {
                    lost.emit(owner, Lost { target, reason: Loss::Displaced(claim.owner) });
                }
                granted.emit(claim.owner, Granted { target });
            }
            Err(reason) => refused.emit(claim.owner, Refused { target, reason }),
        }
    }

    if let Some(review) = holders.and_then(|holders| holders.review) {
        later.cancel(review);
    }
    let held = ledger.into_held();
    let earliest = held.iter().filter_map(|held| held.expires).min();
    Decided(Holders { held, review: earliest.map(|expires| later.after((expires - tick.0) as u32, target, Review)) })
}

/// A review that has failed its tick comes late, so an expiry may have passed.
fn has_expired(held: &Reservation, tick: Tick) -> bool {
    held.expires.is_some_and(|expires| expires <= tick.0)
}

/// The ledger of a target before the step's claims.
pub(super) fn open_ledger(
    holders: Option<&Holders>,
    capacity: Option<&Capacity>,
    key: Option<&KeyCapacity>,
    tick: Tick,
) -> Ledger {
    let earlier = holders.into_iter().flat_map(Holders::iter).filter(|held| !has_expired(held, tick));
    let capacity = capacity.map(|capacity| capacity.0).or(key.map(|key| key.0));
    Ledger::new(earlier.copied().collect(), capacity.unwrap_or(0).into())
}

/// Each owner's newest claim, by priority and then oldest first.
pub(super) fn in_turn(claims: Facts<'_, Claim>) -> Vec<Reservation> {
    let (mut queue, mut owners) = (Vec::from_iter(claims.iter().map(|claim| claim.0)), BTreeSet::new());
    queue.reverse();
    queue.retain(|claim| owners.insert(claim.owner));
    queue.reverse();
    queue.sort_by_key(|claim| Reverse(claim.priority));
    queue
}

#[reduce_when(any(Release, Destroy))]
fn release(
    owner: Entity,
    releases: Facts<Release>,
    destroy: Option<&Destroy>,
    reserved: Option<&Reserved>,
    grants: Facts<Granted>,
    vacated: Emit<Vacated>,
    dropped: Emit<Dropped>,
) {
    let releases_all = destroy.is_some() || releases.iter().any(|&release| release == Release::All);
    let named = BTreeSet::from_iter(releases.iter().filter_map(|&release| match release {
        Release::Target(target) => Some(target),
        Release::All => None,
    }));
    let targets = reserved.into_iter().flat_map(Reserved::targets).copied().chain(grants.iter().map(|it| it.target));
    for target in targets.filter(|target| releases_all || named.contains(target)) {
        vacated.emit(target, Vacated(owner));
        dropped.emit(owner, Dropped(target));
    }
}

/// Cancels the review when the last holder goes. That removes `Holders`, which has the only handle of the timer.
#[reduce_when(Vacated)]
fn call_off_review(
    holders: Option<&Holders>,
    decided: Option<&Decided>,
    vacated: Facts<Vacated>,
    later: Later<Review>,
) {
    if let Some(Holders { review: Some(review), .. }) = current(holders, decided)
        && is_vacant(holders, decided, vacated)
    {
        later.cancel(*review);
    }
}

/// The holders after this step's claims, and before its releases.
fn current<'a>(holders: Option<&'a Holders>, decided: Option<&'a Decided>) -> Option<&'a Holders> {
    decided.map(|decided| &decided.0).or(holders)
}

fn staying(held: &[Reservation], vacated: Facts<'_, Vacated>) -> impl Iterator<Item = Reservation> {
    let gone = BTreeSet::from_iter(vacated.iter().map(|owner| owner.0));
    held.iter().copied().filter(move |held| !gone.contains(&held.owner))
}

/// Whether the target has no holder after this step.
pub(super) fn is_vacant(holders: Option<&Holders>, decided: Option<&Decided>, vacated: Facts<'_, Vacated>) -> bool {
    current(holders, decided).is_none_or(|holders| staying(&holders.held, vacated).next().is_none())
}

/// Turns `Destroy` into `Doomed` for `evict_all`. A newborn's `Destroy` may have to wait a step, and a `Decided` would
/// wait with it if one rule took both.
#[reducer(on = Destroy)]
fn doom() -> Doomed {
    Doomed
}

#[reducer(on = Doomed)]
fn evict_all(
    target: Entity,
    holders: Option<&Holders>,
    decided: Option<&Decided>,
    later: Later<Review>,
    lost: Emit<Lost>,
    dropped: Emit<Dropped>,
) {
    let Some(holders) = current(holders, decided) else { return };
    holders.review.into_iter().for_each(|review| later.cancel(review));
    for held in holders.iter() {
        lost.emit(held.owner, Lost { target, reason: Loss::Destroyed });
        dropped.emit(held.owner, Dropped(target));
    }
}

#[committer]
fn set_holders(holders: Option<&Holders>, decided: Option<&Decided>, vacated: Facts<Vacated>) -> Commit<Holders> {
    let Some(holders) = current(holders, decided) else { return Commit::Remove };
    let held = Vec::from_iter(staying(&holders.held, vacated));
    if held.is_empty() { Commit::Remove } else { Commit::Set(Holders { held, review: holders.review }) }
}

/// An owner can lose a target and be granted it again in one step. A `Dropped` is final, so it is applied last.
#[committer]
fn set_reserved(
    reserved: Option<&Reserved>,
    losses: Facts<Lost>,
    grants: Facts<Granted>,
    dropped: Facts<Dropped>,
) -> Commit<Reserved> {
    let mut targets = BTreeSet::from_iter(reserved.into_iter().flat_map(Reserved::targets).copied());
    losses.iter().for_each(|lost| _ = targets.remove(&lost.target));
    targets.extend(grants.iter().map(|granted| granted.target));
    dropped.iter().for_each(|target| _ = targets.remove(&target.0));
    if targets.is_empty() { Commit::Remove } else { Commit::Set(Reserved(Vec::from_iter(targets))) }
}
