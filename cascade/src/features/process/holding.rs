//! Ties a task of any type to its reservations: ending the task releases them, and losing one ends the task.

use super::{
    Ending, Process,
    machine::Order,
    rules::{Broken, Stepped},
};
use crate::{
    prelude::*,
    reservation::{Release, Reserved},
};

crate::register!(hold, set_held, check_reserved, check_held);

/// The targets that the entity has reserved for its task, if there are any.
#[output(name = "process::Held")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Held(Vec<Entity>);

/// The targets that the entity holds for its task after this step.
#[fact(set)]
struct Holding {
    targets: Vec<Entity>,
    is_resuming: bool,
}

/// The task, which has yielded, is to ask for its reservations again.
#[fact]
pub(super) struct Regain;

/// The entity's task ends with this step.
#[fact(set)]
pub(super) struct Closed(pub Ending);

#[reducer(on = Stepped)]
fn hold(
    me: Entity,
    stepped: &Stepped,
    order: Option<&Order>,
    held: Option<&Held>,
    releases: Emit<Release>,
) -> (Option<Holding>, Option<Closed>) {
    let old = held.map_or(&[][..], |held| &held.0);
    let new = match order {
        Some(Order::Stage { targets, .. } | Order::Resume { targets }) => targets,
        _ => old,
    };
    let Stepped { process, ending, is_resuming } = *stepped;
    let kept = if ending.is_some() || process.as_ref().is_some_and(Process::has_yielded) { &[] } else { new };
    for &target in old.iter().chain(new).filter(|target| !kept.contains(target)) {
        releases.emit(me, Release::Target(target));
    }
    ((kept != old || is_resuming).then(|| Holding { targets: kept.to_vec(), is_resuming }), ending.map(Closed))
}

/// Emits `Regain` from a committer, so that it comes in the next step: a grant may lead to a command.
#[committer(on = Holding)]
fn set_held(held: &mut Option<Held>, holding: &Holding) -> Option<Regain> {
    *held = (!holding.targets.is_empty()).then(|| Held(holding.targets.clone()));
    holding.is_resuming.then_some(Regain)
}

/// Watches `Reserved` and not `Lost`, since `Lost` does not report the game's own releases.
#[reducer(on_change = Reserved)]
fn check_reserved(held: &Held, reserved: Option<&Reserved>) -> Option<Broken> {
    first_missing(held, reserved)
}

/// Needed as well, since a target can be granted and destroyed in one step, which leaves `Reserved` as it was.
#[reducer(on_change = Held)]
fn check_held(held: &Held, reserved: Option<&Reserved>) -> Option<Broken> {
    first_missing(held, reserved)
}

fn first_missing(held: &Held, reserved: Option<&Reserved>) -> Option<Broken> {
    let reserved = reserved.map_or(&[][..], Reserved::targets);
    held.0.iter().copied().find(|target| reserved.binary_search(target).is_err()).map(Broken)
}
