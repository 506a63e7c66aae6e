//! A client's copy of what it sees.

use std::{fmt, mem, ops::Deref};

use super::{MessageError, Protocol, Simulation};
use crate::{Entity, Event, EventSubscription, Output, Subscription, tools::remote::Mirror};

/// What one viewer sees of a server's world.
///
/// It derefs to a [`Simulation`] that has no rules, and knows only the types that the views show. So read it with
/// `state`, `get`, `mutations`, `events` and `destroyed`. Each message counts as one tick. Entity handles are the same
/// as on the server. An entity is alive here while the viewer sees one of its outputs.
pub struct Replica {
    sim: Simulation,
    mirror: Mirror,
}

static_assertions::assert_impl_all!(Replica: Send);

impl Replica {
    /// Makes an empty replica, which waits for a [first message](super::Server::connect).
    pub fn new(protocol: &Protocol) -> Self {
        let mut sim = Simulation::new(protocol.replica_schema());
        // No tick will publish the global entity.
        sim.world.set_births(&[]);
        Self { sim, mirror: Mirror::new(protocol) }
    }

    /// Applies a server's message. A [first message](super::Server::connect) may come at any time. The replica's
    /// mutations are then the difference from what it had before.
    ///
    /// # Errors
    ///
    /// See [`MessageError`].
    pub fn apply(&mut self, message: &[u8]) -> Result<(), MessageError> {
        let sim = &mut self.sim;
        self.mirror.apply(message, &mut sim.world, &mut sim.published)?;
        // Collects the panics from an index's keys, and from cloning values for a subscription.
        let mut panics = mem::take(&mut sim.world.panics);
        sim.subscribers.stage_published(&sim.world, &sim.published, &mut panics);
        panics.resume();
        sim.subscribers.deliver(&sim.world, &sim.published);
        Ok(())
    }

    /// The entity that this client sees the world as. It is `None` until the first message.
    pub fn viewer(&self) -> Option<Entity> {
        self.mirror.viewer()
    }

    /// Subscribes to the changes of `S`, like [`Simulation::subscribe`].
    ///
    /// # Panics
    ///
    /// If no view of the protocol shows an `S`.
    #[track_caller]
    pub fn subscribe<S: Output + Send>(&mut self) -> Subscription<S> {
        self.sim.subscribe()
    }

    /// Subscribes to the present values and the changes of `S`, like [`Simulation::subscribe_from_state`].
    ///
    /// # Panics
    ///
    /// If no view of the protocol shows an `S`.
    #[track_caller]
    pub fn subscribe_from_state<S: Output + Send>(&mut self) -> Subscription<S> {
        self.sim.subscribe_from_state()
    }

    /// Subscribes to the events `E`, like [`Simulation::subscribe_events`].
    ///
    /// # Panics
    ///
    /// If no view of the protocol shows an `E`.
    #[track_caller]
    pub fn subscribe_events<E: Event + Send>(&mut self) -> EventSubscription<E> {
        self.sim.subscribe_events()
    }
}

impl Deref for Replica {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        &self.sim
    }
}

impl fmt::Debug for Replica {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replica").field("viewer", &self.viewer()).field("world", &self.sim).finish_non_exhaustive()
    }
}
