//! A client's copy of what it sees.

use std::{fmt, mem, ops::Deref};

use super::{MessageError, Protocol, Simulation};
use crate::{Entity, Event, EventSubscription, Output, Subscription, tools::remote::Mirror};

/// What one viewer sees of a server's world.
///
/// It derefs to a [`Simulation`] without rules, whose types are those that the views show. So it has `state`, `get`,
/// `mutations`, `events` and `destroyed`, each as after a tick that did what the last message says. Its handles are the
/// server's. An entity is alive here while the viewer sees one of its outputs.
pub struct Replica {
    sim: Simulation,
    mirror: Mirror,
}

static_assertions::assert_impl_all!(Replica: Send);

impl Replica {
    /// An empty replica, which waits for a first message.
    pub fn new(protocol: &Protocol) -> Self {
        let mut sim = Simulation::new(protocol.replica_schema());
        // No tick will publish the global entity.
        sim.world.set_births(&[]);
        Self { sim, mirror: Mirror::new(protocol) }
    }

    /// Applies a server's message. A first message may come at any time, and its mutations are the difference from
    /// what the replica had.
    ///
    /// # Errors
    ///
    /// See [`MessageError`].
    pub fn apply(&mut self, message: &[u8]) -> Result<(), MessageError> {
        let sim = &mut self.sim;
        self.mirror.apply(message, &mut sim.world, &mut sim.published)?;
        // Those of an index's keys, or of a subscription's clones.
        let mut panics = mem::take(&mut sim.world.panics);
        sim.subscribers.stage_published(&sim.world, &sim.published, &mut panics);
        panics.resume();
        sim.subscribers.deliver(&sim.world, &sim.published);
        Ok(())
    }

    /// The entity that it sees the world as, once it has had a first message.
    pub fn viewer(&self) -> Option<Entity> {
        self.mirror.viewer()
    }

    /// As [`Simulation::subscribe`].
    #[track_caller]
    pub fn subscribe<S: Output + Send>(&mut self) -> Subscription<S> {
        self.sim.subscribe()
    }

    /// As [`Simulation::subscribe_from_state`].
    #[track_caller]
    pub fn subscribe_from_state<S: Output + Send>(&mut self) -> Subscription<S> {
        self.sim.subscribe_from_state()
    }

    /// As [`Simulation::subscribe_events`].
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
