//! What a tick tells Bevy's systems.

use bevy_ecs::prelude::*;

use crate::{Mutation, TickError, TickReport};

/// A committed change of the output `S`. See [`relay_mutations`](super::CascadeApp::relay_mutations).
#[derive(Message, Debug)]
pub struct Mutated<S> {
    /// The entity whose output changed. If the tick destroyed the entity, it has been despawned.
    pub entity: Entity,
    /// The previous and the next value.
    pub mutation: Mutation<S>,
}

/// An event of a committed tick. See [`relay_events`](super::CascadeApp::relay_events).
#[derive(Message, Debug)]
pub struct Published<E> {
    /// The entity that the event was published on. If the tick destroyed the entity, it has been despawned.
    pub entity: Entity,
    /// The event.
    pub event: E,
}

/// The report of a call of `tick` that did not end in an error. Its failures are sent as [`TickFailed`].
#[derive(Message, Debug)]
pub struct Ticked(pub TickReport);

/// A failure of a tick, with the inputs that it hands back.
///
/// Its text also goes to Bevy's error handler, at [`Severity::Error`].
#[derive(Message, Debug)]
pub struct TickFailed(pub TickError);
