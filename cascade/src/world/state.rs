//! The read-only view of committed state.

use super::{Tracker, World};
use crate::{
    Entity, Output, Query, WaitingStack,
    schema::Waiting,
    world::{Fetch, Index},
};

/// All committed state, read-only: a rule's parameter, or
/// [`Simulation::state`](crate::Simulation::state).
///
/// In a reducer or a committer it is the state as it was when the step began, so an entity that was spawned in this
/// step is not alive here yet. Asking for an output that the schema does not know is no error: no entity has it.
///
/// ```
/// # use cascade::prelude::*;
/// # #[output] struct Armour(u32);
/// # #[fact] struct Attack { target: Entity, power: u32 }
/// # #[fact] struct Damage(u32);
/// #[reducer(on = Attack)]
/// fn strike(attack: &Attack, state: State, damage: Emit<Damage>) {
///     let armour = state.get::<Armour>(attack.target).map_or(0, |armour| armour.0);
///     damage.emit(attack.target, Damage(attack.power.saturating_sub(armour)));
/// }
/// ```
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub(crate) world: &'a World,
}

impl<'a> State<'a> {
    /// The entity's `S`, if it is alive and has one.
    #[inline]
    pub fn get<S: Output>(&self, entity: Entity) -> Option<&'a S> {
        let value = self.world.store::<S>()?.table.of().get(entity.slot())?;
        self.is_alive(entity).then_some(value)
    }

    /// Whether the entity is alive and has an `S`.
    #[inline]
    pub fn has<S: Output>(&self, entity: Entity) -> bool {
        self.get::<S>(entity).is_some()
    }

    /// Whether the entity has been spawned and not destroyed.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.world.entities.is_alive(entity)
    }

    /// Whether a [`Wait`](crate::Wait) on this entity is still unanswered. An answer that comes in the running step
    /// does not count yet.
    pub fn is_waiting(&self, entity: Entity) -> bool {
        self.has::<Waiting>(entity)
    }

    /// The stacks that wait on any entity, as [`Simulation::waiting`](crate::Simulation::waiting) lists them.
    pub fn waiting(&self) -> impl Iterator<Item = &'a WaitingStack> + use<'a> {
        self.world.waiting_stacks()
    }

    /// The entities that have the outputs in `D`. See [`Query`].
    #[inline]
    pub fn query<D: Fetch<'a>>(&self) -> Query<'a, D> {
        Query::new(*self)
    }

    /// The look-ups of an index. See [`Index`].
    #[inline]
    pub fn index<I: Index>(&self, index: I) -> I::View<'a> {
        index.view(*self, Tracker::default())
    }

    /// How many entities are alive, not counting [`Entity::GLOBAL`].
    pub fn entity_count(&self) -> usize {
        self.world.entities.len()
    }
}

impl World {
    /// The waiting stacks, by the slot of the entity that they wait on, and then oldest first.
    pub fn waiting_stacks(&self) -> impl Iterator<Item = &WaitingStack> {
        let held = self.store::<Waiting>().into_iter().flat_map(|store| store.iter(&self.entities));
        held.filter_map(|(_, value)| value.downcast::<Waiting>()).flat_map(|waiting| &waiting.0.0)
    }
}
