//! The rules that answer requests, and keep owners and targets in step.

use std::{cmp::Reverse, collections::BTreeSet};

use super::{
    Capacity, Denial, Granted, Holders, Loss, Lost, Refused, Release, Reservation, Reserve, Reserved, ledger::Ledger,
};
use crate::prelude::*;

crate::register!(claim, decide, release, call_off_review, evict_all, set_holders, set_reserved);

/// A request, on its target.
#[fact(set)]
struct Claim(Reservation);

/// A reservation of this target may have expired.
#[fact(name = "reservation::Review")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Review;

/// The target's holders after this step's claims, and before its releases.
#[fact]
struct Decided(Holders);

/// On the target: this owner lets go.
#[fact(set)]
struct Vacated(Entity);

/// On the owner: it lets go of this target.
#[fact(set)]
struct Dropped(Entity);

#[reducer(on = Reserve)]
fn claim(owner: Entity, request: &Reserve, state: State, tick: Tick, claims: Emit<Claim>) -> Option<Refused> {
    let Reserve { target, mode, priority, ticks } = *request;
    if !state.is_alive(target) {
        return Some(Refused { target, reason: Denial::Rejected });
    }
    let expires = ticks.map(|ticks| tick.0 + u64::from(ticks.max(1)));
    claims.emit(target, Claim(Reservation { owner, mode, priority, expires }));
    None
}

/// It reads neither `Release` nor `Destroy`, so an answer may lead to both without a cycle.
#[reduce_when(any(Claim, Review))]
#[expect(clippy::too_many_arguments, reason = "a signature lists all that its rule reads and emits")]
fn decide(
    target: Entity,
    claims: Facts<Claim>,
    holders: Option<&Holders>,
    capacity: Option<&Capacity>,
    tick: Tick,
    later: Later<Review>,
    granted: Emit<Granted>,
    refused: Emit<Refused>,
    lost: Emit<Lost>,
) -> Decided {
    let mut earlier = holders.map_or_else(Vec::new, |holders| holders.held.clone());
    // A review that has failed its tick comes late, so an expiry may have passed.
    for held in earlier.extract_if(.., |held| held.expires.is_some_and(|expires| expires <= tick.0)) {
        lost.emit(held.owner, Lost { target, reason: Loss::Expired });
    }

    let mut ledger = Ledger::new(earlier, capacity.map_or(0, |capacity| capacity.0.into()));
    let before = ledger.clone();
    for claim in in_turn(claims) {
        match ledger.check(claim) {
            Ok(()) => {
                for owner in ledger.grant(claim) {
                    lost.emit(owner, Lost { target, reason: Loss::Displaced(claim.owner) });
                }
                granted.emit(claim.owner, Granted { target });
            }
            Err(reason) => {
                let reason = before.check(claim).map_or(reason, |()| Denial::LostConflict);
                refused.emit(claim.owner, Refused { target, reason });
            }
        }
    }

    if let Some(review) = holders.and_then(|holders| holders.review) {
        later.cancel(review);
    }
    let held = ledger.into_held();
    let earliest = held.iter().filter_map(|held| held.expires).min();
    Decided(Holders { held, review: earliest.map(|expires| later.after((expires - tick.0) as u32, target, Review)) })
}

/// Each owner's newest claim, by priority and then oldest first.
fn in_turn(claims: Facts<'_, Claim>) -> Vec<Reservation> {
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

/// The last holder to go takes `Holders` along, and with it the only handle of the timer.
#[reduce_when(Vacated)]
fn call_off_review(
    holders: Option<&Holders>,
    decided: Option<&Decided>,
    vacated: Facts<Vacated>,
    later: Later<Review>,
) {
    if let Some(Holders { held, review: Some(review) }) = current(holders, decided)
        && staying(held, vacated).next().is_none()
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

#[reducer(on = Destroy)]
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

/// An owner can lose a target and be granted it again in one step, but not after it has dropped it.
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
