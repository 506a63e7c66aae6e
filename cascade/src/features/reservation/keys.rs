//! Reservations of values. An entity stands for each key that is in use, and is reserved as any other.

use std::{collections::HashMap, fmt::Debug, hash::Hash, marker::PhantomData};

use super::{
    Denial, Granted, Holders, Loss, Lost, Mode, Refused, Release, Reserve,
    rules::{Claim, Decided, Vacated, is_vacant},
};
use crate::prelude::*;

/// A value that can be reserved, such as a cell, a role or a time slot. Equal keys are one target.
pub trait Key: Named + Clone + Debug + Eq + Hash + Send + Sync {
    /// How many [units](Mode::Units) of it can be reserved at once.
    fn capacity(&self) -> u32 {
        0
    }
}

impl Key for () {}

/// The feature that reserves keys of the type `K`. It includes [`reservation`](super).
///
/// The feature spawns an entity to stand for each key that is in use, and destroys it in the tick after the key's last
/// holder has gone. That entity is reserved like any other. So `Reserved`, `Release::All`, `Granted`, `Refused` and
/// `Lost` cover keys too. A save needs `.saveable::<Keyed<K>>()`.
///
/// ```
/// use cascade::{prelude::*, reservation::{Key, Keyed, Keys, Mode, ReserveKey}};
///
/// #[derive(Clone, Debug, PartialEq, Eq, Hash, Named)]
/// struct Cell(i32, i32);
///
/// impl Key for Cell {}
///
/// #[cascade::schema(Keys<Cell>)]
/// struct Game;
///
/// let mut sim = Simulation::new(Game);
/// let pawns = [(); 2].map(|()| sim.spawn(()));
/// sim.emit_all(pawns.map(|pawn| (pawn, ReserveKey::new(Cell(3, 4), Mode::Exclusive))));
/// sim.tick()?;
/// assert!(Keyed::holders(sim.state(), &Cell(3, 4)).map(|held| held.owner).eq([pawns[0]]));
/// # Ok::<(), TickError>(())
/// ```
#[crate::feature(include = [
    crate::reservation, locate<K>, claim<K>, grant<K>, refuse<K>, lose<K>, release<K>, plan_sweep, sweep<K>,
])]
pub struct Keys<K: Key>(PhantomData<K>);

/// The output of the entity that stands for a key.
#[output(name = "reservation::Keyed")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Keyed<K: Key> {
    /// The key. The index `Keyed::BY_KEY` finds the entity by it.
    #[index(unique)]
    pub key: K,
}

impl<K: Key> Keyed<K> {
    /// The reservations of `key`, in the order of [`Holders::iter`].
    pub fn holders<'a>(state: State<'a>, key: &K) -> impl Iterator<Item = &'a super::Reservation> + use<'a, K> {
        let target = state.index(Self::BY_KEY).get(key);
        target.and_then(|target| state.get::<Holders>(target)).into_iter().flat_map(Holders::iter)
    }
}

/// Asks for a reservation of a key, as [`Reserve`] does for an entity.
#[fact(set, name = "reservation::ReserveKey")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ReserveKey<K: Key> {
    /// What to reserve.
    pub key: K,
    /// How the owner uses the key.
    pub mode: Mode,
    /// As [`Reserve::priority`].
    #[priority]
    pub priority: i32,
    /// As [`Reserve::ticks`].
    pub ticks: Option<u32>,
}

impl<K: Key> ReserveKey<K> {
    /// Makes a request with priority 0 and no expiry.
    pub fn new(key: K, mode: Mode) -> Self {
        Self { key, mode, priority: 0, ticks: None }
    }
}

/// Gives up the reservation of a key, as [`Release::Target`] does for an entity.
#[fact(set, name = "reservation::ReleaseKey")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ReleaseKey<K: Key>(pub K);

/// Tells an owner that it has the reservation of a key, as [`Granted`] does for an entity.
#[fact(set, name = "reservation::KeyGranted")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KeyGranted<K: Key> {
    /// The key that the owner asked for.
    pub key: K,
    /// The entity that stands for the key.
    pub target: Entity,
}

/// Tells an owner that it does not get a key, as [`Refused`] does for an entity.
#[fact(set, name = "reservation::KeyRefused")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KeyRefused<K: Key> {
    /// The key that the owner asked for.
    pub key: K,
    /// Why the request was refused.
    pub reason: Denial,
}

/// Tells an owner that its reservation of a key ends, as [`Lost`] does for an entity.
#[fact(set, name = "reservation::KeyLost")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KeyLost<K: Key> {
    /// The key that the owner held.
    pub key: K,
    /// Why the reservation ends.
    pub reason: Loss,
}

/// The capacity of the entity's key. It is separate from `Capacity`, since a game may derive that output, and then no
/// rule can spawn an entity with it.
#[output(name = "reservation::KeyCapacity")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct KeyCapacity(pub u32);

/// On the owner: the entity that stands for a key which the owner asks for in this step. This is needed because the
/// index does not have newborns yet.
#[fact(set)]
#[derive(Clone)]
pub(crate) struct Located<K: Key> {
    key: K,
    target: Entity,
}

/// The entity's key may be out of use.
#[fact(set, name = "reservation::Sweep")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Sweep;

#[reduce_batch_when(ReserveKey<K>)]
fn locate<K: Key>(
    owners: Batch<(Entity, Facts<ReserveKey<K>>)>,
    keyed: StateOf<Keyed<K>>,
    spawn: Spawn<(Keyed<K>, KeyCapacity)>,
    located: Emit<Located<K>>,
) {
    let mut newborns = HashMap::new();
    for (owner, requests) in owners {
        for ReserveKey { key, .. } in requests {
            let spawn = || spawn.spawn((Keyed { key: key.clone() }, KeyCapacity(key.capacity())));
            let known = keyed.index(Keyed::<K>::BY_KEY).get(key);
            let target = known.unwrap_or_else(|| *newborns.entry(key).or_insert_with(spawn));
            located.emit(owner, Located { key: key.clone(), target });
        }
    }
}

pub(crate) fn target_of<K: Key>(key: &K, located: Facts<'_, Located<K>>) -> Option<Entity> {
    located.iter().find(|located| located.key == *key).map(|located| located.target)
}

fn key_of<K: Key>(target: Entity, located: Facts<'_, Located<K>>) -> Option<K> {
    located.iter().find(|located| located.target == target).map(|located| located.key.clone())
}

/// Separate from `locate`, so that each claim has the root of its own request.
#[reducer(on = ReserveKey<K>)]
fn claim<K: Key>(owner: Entity, request: &ReserveKey<K>, located: Facts<Located<K>>, tick: Tick, claims: Emit<Claim>) {
    let ReserveKey { ref key, mode, priority, ticks } = *request;
    if let Some(target) = target_of(key, located) {
        claims.emit(target, Claim::new(owner, Reserve { target, mode, priority, ticks }, tick));
    }
}

#[reducer(on = Granted)]
fn grant<K: Key>(granted: &Granted, located: Facts<Located<K>>) -> Option<KeyGranted<K>> {
    Some(KeyGranted { key: key_of(granted.target, located)?, target: granted.target })
}

#[reducer(on = Refused)]
fn refuse<K: Key>(refused: &Refused, located: Facts<Located<K>>) -> Option<KeyRefused<K>> {
    Some(KeyRefused { key: key_of(refused.target, located)?, reason: refused.reason })
}

#[reducer(on = Lost)]
fn lose<K: Key>(lost: &Lost, keyed: StateOf<Keyed<K>>) -> Option<KeyLost<K>> {
    Some(KeyLost { key: keyed.get(lost.target)?.key.clone(), reason: lost.reason })
}

#[reducer(on = ReleaseKey<K>)]
fn release<K: Key>(request: &ReleaseKey<K>, located: Facts<Located<K>>, keyed: StateOf<Keyed<K>>) -> Option<Release> {
    keyed.index(Keyed::<K>::BY_KEY).get(&request.0).or_else(|| target_of(&request.0, located)).map(Release::Target)
}

/// Sweeps a vacant key in the next tick. A `Destroy` in this step would make a cycle, since it leads to releases.
#[reduce_when(any(Decided, Vacated))]
fn plan_sweep(
    target: Entity,
    _: &KeyCapacity,
    holders: Option<&Holders>,
    decided: Option<&Decided>,
    vacated: Facts<Vacated>,
    later: Later<Sweep>,
) {
    if is_vacant(holders, decided, vacated) {
        later.after(1, target, Sweep);
    }
}

/// Removes the key a step before its entity is destroyed, so that no request finds an entity that is about to die.
#[committer(on = Sweep, unless = Claim)]
fn sweep<K: Key>(keyed: &mut Option<Keyed<K>>, holders: Option<&Holders>) -> Option<Destroy> {
    keyed.take_if(|_| holders.is_none()).map(|_| Destroy)
}
