//! Claims that are granted all together or not at all, so that a bundle which fails displaces nobody.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Capacity, Denial, Holders, Reservation,
    keys::KeyCapacity,
    ledger::Ledger,
    rules::{Claim, Withdrawn, in_turn, open_ledger},
};
use crate::prelude::*;

crate::register!(screen);

/// On a target: the claim of this owner is the one at `position` in a bundle of `len`.
#[fact(set)]
pub(crate) struct Bundled {
    pub owner: Entity,
    pub position: usize,
    pub len: usize,
}

/// The claims for one target.
struct Contest<'a> {
    target: Entity,
    bundled: Facts<'a, Bundled>,
    claims: Vec<Reservation>,
    ledger: Ledger,
}

impl Contest<'_> {
    /// Each owner's answer, if the step's claims were those in `claims`.
    fn answers(&self) -> BTreeMap<Entity, Result<(), Denial>> {
        let mut ledger = self.ledger.clone();
        self.claims.iter().map(|&claim| (claim.owner, ledger.answer(claim, &self.ledger).map(drop))).collect()
    }
}

type Target<'a> = (Entity, Facts<'a, Bundled>, Facts<'a, Claim>, Option<&'a Holders>, Option<&'a KeyCapacity>);

/// Withdraws each bundle in which a claim would be refused, until all the remaining bundles would be granted.
#[reduce_batch_when(Bundled)]
fn screen(targets: Batch<Target>, capacities: StateOf<Capacity>, tick: Tick, withdrawn: Emit<Withdrawn>) {
    let mut contests = Vec::from_iter(targets.map(|(target, bundled, claims, holders, key)| {
        let ledger = open_ledger(holders, capacities.get(target), key, tick);
        Contest { target, bundled, claims: in_turn(claims), ledger }
    }));
    let mut gone = BTreeSet::new();
    loop {
        let mut refused = refusals(&contests, &gone);
        // A bundle that has only lost a conflict may have lost to a bundle that is refused anyway.
        if refused.values().any(|&reason| reason != Denial::LostConflict) {
            refused.retain(|_, &mut reason| reason != Denial::LostConflict);
        }
        if refused.is_empty() {
            return;
        }
        for Contest { target, bundled, claims, .. } in &mut contests {
            let owners = BTreeSet::from_iter(bundled.iter().map(|it| it.owner).filter(|it| refused.contains_key(it)));
            for Reservation { owner, .. } in claims.extract_if(.., |claim| owners.contains(&claim.owner)) {
                withdrawn.emit(*target, Withdrawn { owner, reason: refused[&owner] });
            }
        }
        gone.extend(refused.into_keys());
    }
}

/// The first refusal in each owner's bundle, leaving out the owners in `gone`.
fn refusals(contests: &[Contest<'_>], gone: &BTreeSet<Entity>) -> BTreeMap<Entity, Denial> {
    let mut bundles = BTreeMap::new();
    for contest in contests {
        let answers = contest.answers();
        for &Bundled { owner, position, len } in contest.bundled.iter().filter(|it| !gone.contains(&it.owner)) {
            // A request for a dead target, or one that the game has vetoed, makes no claim.
            let bundle = bundles.entry(owner).or_insert_with(|| vec![Err(Denial::Rejected); len]);
            answers.get(&owner).into_iter().for_each(|&answer| bundle[position] = answer);
        }
    }
    bundles.into_iter().filter_map(|(owner, bundle)| Some((owner, bundle.into_iter().find_map(Result::err)?))).collect()
}
