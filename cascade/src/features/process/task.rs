//! Processes with the game's own state, and the rules that get them their reservations.

use std::{any::TypeId, fmt::Debug, marker::PhantomData};

use super::{
    Ending, Interruption, Process,
    holding::{self, Closed, Regain},
    machine::Order,
};
use crate::{
    Output,
    prelude::*,
    reservation::{
        Denial, Granted, Key, KeyGranted, KeyRefused, Keys, Located, Mode, Refused, Reserve, ReserveKey,
        bundles::{self, Bundled},
        target_of,
    },
};

/// The state of a kind of process: an output that its entity has for as long as the process lasts.
///
/// Each value is one stage of the task, and its fields hold what that stage works on, such as a bed or an oven. Only
/// [`Tasks`] writes the output.
pub trait Task: Output + Named + Value + Clone + Debug + Send + Sync {
    /// The keys that it reserves, or `()` for none.
    type Key: Key;

    /// How many units of work this stage takes.
    fn work(&self) -> u32;

    /// The reservations that this stage must have, from its beginning to its end.
    fn needs(&self) -> impl IntoIterator<Item = Need<Self::Key>> {
        []
    }

    /// What an interruption does to this stage.
    fn interruption(&self) -> Interruption {
        Interruption::Pause
    }
}

/// A reservation that a [`Task`] must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need<K: Key> {
    /// A reservation of an entity.
    Entity(Reserve),
    /// A reservation of a key.
    Key(ReserveKey<K>),
}

impl<K: Key> Need<K> {
    /// Needs a reservation of `target`, with priority 0 and no expiry.
    pub fn entity(target: Entity, mode: Mode) -> Self {
        Self::Entity(Reserve::new(target, mode))
    }

    /// Needs a reservation of `key`, with priority 0 and no expiry.
    pub fn key(key: K, mode: Mode) -> Self {
        Self::Key(ReserveKey::new(key, mode))
    }
}

/// The feature that runs tasks of the type `T`. It includes [`process`](super) and [`Keys<T::Key>`](Keys).
///
/// ```
/// use cascade::{prelude::*, process::{Begin, Need, Task, Tasks}, reservation::{Holders, Mode}};
///
/// #[output]
/// #[derive(Clone, Debug, Named, Value)]
/// struct Nap { bed: Entity }
///
/// impl Task for Nap {
///     type Key = ();
///
///     fn work(&self) -> u32 {
///         2
///     }
///
///     fn needs(&self) -> impl IntoIterator<Item = Need<()>> {
///         [Need::entity(self.bed, Mode::Exclusive)]
///     }
/// }
///
/// #[cascade::schema(Tasks<Nap>)]
/// struct Game;
///
/// let mut sim = Simulation::new(Game);
/// let (pawn, bed) = (sim.spawn(()), sim.spawn(()));
/// sim.emit(pawn, Begin(Nap { bed }));
/// for is_asleep in [true, true, false] {
///     sim.tick()?;
///     assert_eq!([sim.state().has::<Nap>(pawn), sim.state().has::<Holders>(bed)], [is_asleep; 2]);
/// }
/// # Ok::<(), TickError>(())
/// ```
#[crate::feature(include = [
    crate::process, holding, bundles, Keys<T::Key>, bid<T>, request<T>, bundle<T>, settle<T>, enter<T>, turn_down<T>,
    close<T>,
])]
pub struct Tasks<T: Task>(PhantomData<T>);

/// Begins a task, if the entity has no process and gets all that the task needs. It is handled before the
/// [commands](super::Command) of its step.
#[fact(bag, name = "process::Begin")]
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Begin<T: Task>(pub T);

/// Moves the entity's task on to this stage, whose work starts from 0. The task keeps the reservations that both stages
/// need, and ends if it is refused one. This fact is handled before the [commands](super::Command) of its step. If
/// there are several, the newest counts.
#[fact(bag, name = "process::Proceed")]
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Proceed<T: Task>(pub T);

/// Reports that a task is over, or never began. It comes a step later, when the task's reservations are free, so a rule
/// on it may [`Begin`] the next task.
#[fact(bag, name = "process::Ended")]
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ended<T: Task> {
    /// The task's last stage, or the stage that was asked for if the task never began.
    pub task: T,
    /// Why the task ended.
    pub ending: Ending,
}

/// Stands for a `Begin` of this type of task, so that the oldest `Begin` wins across all types of task.
#[fact(bag)]
struct Bid(TypeId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Purpose {
    Begin,
    Proceed,
    Regain,
}

/// The stage whose reservations the entity asks for in this step.
#[fact]
#[derive(Clone)]
struct Attempt<T: Task>(T, Purpose);

/// The task is at this stage after this step.
#[fact(set)]
#[derive(Clone)]
struct Entered<T: Task>(T);

/// A `Begin` or `Proceed` that was refused, and changes no task.
#[fact(bag)]
#[derive(Clone)]
struct TurnedDown<T: Task>(T, Ending);

#[reducer(on = Begin<T>)]
fn bid<T: Task>() -> Bid {
    Bid(TypeId::of::<T>())
}

#[reduce_when(any(Begin<T>, Proceed<T>, Regain))]
#[expect(clippy::too_many_arguments, reason = "a signature lists all that its rule reads and emits")]
fn request<T: Task>(
    me: Entity,
    begins: Facts<Begin<T>>,
    proceeds: Facts<Proceed<T>>,
    regain: Option<&Regain>,
    bids: Facts<Bid>,
    process: Option<&Process>,
    tasks: StateOf<T>,
    turned_down: Emit<TurnedDown<T>>,
    entities: Emit<Reserve>,
    keys: Emit<ReserveKey<T::Key>>,
) -> Option<Attempt<T>> {
    let mut begins = begins.iter().map(|begin| &begin.0);
    let current = tasks.get(me).filter(|_| process.is_some_and(Process::is_task));
    let may_begin = process.is_none() && bids.oldest().is_some_and(|bid| bid.0 == TypeId::of::<T>());
    let attempt = match (current, proceeds.latest()) {
        (Some(_), Some(next)) => Some((&next.0, Purpose::Proceed)),
        (Some(task), None) => regain.map(|_| (task, Purpose::Regain)),
        (None, _) => {
            proceeds.iter().for_each(|next| turned_down.emit(me, TurnedDown(next.0.clone(), Ending::Idle)));
            may_begin.then(|| begins.next()).flatten().map(|task| (task, Purpose::Begin))
        }
    };
    begins.for_each(|task| turned_down.emit(me, TurnedDown(task.clone(), Ending::Busy)));

    let (task, purpose) = attempt?;
    for need in task.needs() {
        match need {
            Need::Entity(request) => entities.emit(me, request),
            Need::Key(request) => keys.emit(me, request),
        }
    }
    Some(Attempt(task.clone(), purpose))
}

/// Bundles the stage's requests, so that they are granted all together or not at all.
#[reducer(on = Attempt<T>)]
fn bundle<T: Task>(
    owner: Entity,
    attempt: &Attempt<T>,
    located: Facts<Located<T::Key>>,
    state: State,
    bundled: Emit<Bundled>,
) {
    let targets = Vec::from_iter(attempt.0.needs().into_iter().map(|need| match need {
        Need::Entity(Reserve { target, .. }) => state.is_alive(target).then_some(target),
        Need::Key(ReserveKey { key, .. }) => target_of(&key, located),
    }));
    let len = targets.len();
    for (position, target) in targets.into_iter().enumerate().filter(|_| len > 1) {
        target.into_iter().for_each(|target| bundled.emit(target, Bundled { owner, position, len }));
    }
}

#[reducer(on = Attempt<T>)]
fn settle<T: Task>(
    attempt: &Attempt<T>,
    grants: Facts<Granted>,
    refusals: Facts<Refused>,
    key_grants: Facts<KeyGranted<T::Key>>,
    key_refusals: Facts<KeyRefused<T::Key>>,
) -> Result<(Order, Option<Entered<T>>), TurnedDown<T>> {
    let Attempt(task, purpose) = attempt;
    let (mut targets, mut denial) = (Vec::new(), None);
    for need in task.needs() {
        let (granted, refused) = match need {
            Need::Entity(Reserve { target, .. }) => (
                grants.iter().find(|it| it.target == target).map(|it| it.target),
                refusals.iter().find(|it| it.target == target).map(|it| it.reason),
            ),
            Need::Key(ReserveKey { key, .. }) => (
                key_grants.iter().find(|it| it.key == key).map(|it| it.target),
                key_refusals.iter().find(|it| it.key == key).map(|it| it.reason),
            ),
        };
        match granted {
            Some(target) => targets.push(target),
            // A request that the game has vetoed has no answer.
            None => denial = denial.or(refused).or(Some(Denial::Rejected)),
        }
    }

    let Some(denial) = denial else {
        let (work, interruption) = (task.work(), task.interruption());
        return Ok(match purpose {
            Purpose::Regain => (Order::Resume { targets }, None),
            _ => (Order::Stage { work, interruption, targets }, Some(Entered(task.clone()))),
        });
    };
    match purpose {
        Purpose::Begin => Err(TurnedDown(task.clone(), Ending::Refused(denial))),
        Purpose::Proceed => Ok((Order::End(Ending::Refused(denial)), None)),
        Purpose::Regain => Ok((Order::StayInterrupted, None)),
    }
}

#[committer(on = Entered<T>)]
fn enter<T: Task>(task: &mut Option<T>, entered: &Entered<T>) {
    *task = Some(entered.0.clone());
}

/// A committer, so that every `Ended` comes in the next step.
#[committer(on = TurnedDown<T>)]
fn turn_down<T: Task>(_: &mut Option<T>, request: &TurnedDown<T>) -> Ended<T> {
    Ended { task: request.0.clone(), ending: request.1 }
}

#[committer(on = Closed)]
fn close<T: Task>(task: &mut Option<T>, closed: &Closed) -> Option<Ended<T>> {
    Some(Ended { task: task.take()?, ending: closed.0 })
}
