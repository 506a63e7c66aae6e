//! How a Bevy system reaches the simulation.

use std::{error::Error, fmt};

use bevy_ecs::{prelude::*, system::SystemParam};

use super::{bridge::Bridge, links::Links};
use crate::{Fact, Refusal, Simulation};

/// A system parameter that spawns entities of the simulation, and emits facts on them.
///
/// Like a `ResMut` it is exclusive. The order of inputs counts, so a game that must be
/// deterministic orders the systems that take it.
#[derive(SystemParam)]
pub struct Cascade<'w, 's> {
    bridge: ResMut<'w, Bridge>,
    links: ResMut<'w, Links>,
    commands: Commands<'w, 's>,
}

impl Cascade<'_, '_> {
    /// Spawns an entity with these outputs, and a Bevy entity that is [`Linked`](super::Linked) to it.
    /// Facts can be emitted on it at once. Its outputs are mirrored with the next commit.
    ///
    /// # Errors
    ///
    /// As for [`Simulation::try_spawn`].
    pub fn spawn(&mut self, outputs: impl crate::Bundle) -> Result<EntityCommands<'_>, CascadeError> {
        let handle = self.simulation().try_spawn(outputs)?;
        let entity = self.commands.spawn_empty().id();
        self.links.link(handle, entity, &mut self.commands);
        Ok(self.commands.entity(entity))
    }

    /// Like [`spawn`](Self::spawn), for a Bevy entity that exists already.
    ///
    /// # Errors
    ///
    /// Also if `entity` is linked.
    pub fn link(&mut self, entity: Entity, outputs: impl crate::Bundle) -> Result<(), CascadeError> {
        if self.links.handle(entity).is_some() {
            return Err(CascadeError::AlreadyLinked(entity));
        }
        let handle = self.simulation().try_spawn(outputs)?;
        self.links.link(handle, entity, &mut self.commands);
        Ok(())
    }

    /// Queues `fact` for the next tick, however many frames away that is.
    ///
    /// # Errors
    ///
    /// If `entity` is not linked, and as for [`Simulation::try_emit`].
    pub fn emit<F: Fact>(&mut self, entity: Entity, fact: F) -> Result<(), CascadeError> {
        let handle = self.handle(entity)?;
        Ok(self.simulation().try_emit(handle, fact)?)
    }

    /// A Bevy entity as rules know it, for the field of a fact.
    ///
    /// # Errors
    ///
    /// If `entity` is not linked.
    pub fn handle(&self, entity: Entity) -> Result<crate::Entity, CascadeError> {
        self.links.handle(entity).ok_or(CascadeError::NotLinked(entity))
    }

    /// The Bevy entity for a handle, such as the field of an output or an event.
    ///
    /// An entity that a rule or the simulation itself spawned gets one with its first mirrored output
    /// or relayed message.
    pub fn entity(&self, handle: crate::Entity) -> Option<Entity> {
        self.links.entity(handle)
    }

    /// The simulation itself: for its state and resources, global facts, timers and snapshots.
    pub fn simulation(&mut self) -> &mut Simulation {
        self.bridge.simulation()
    }
}

/// Why [`Cascade`] refused a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CascadeError {
    /// The Bevy entity stands for no entity of the simulation.
    NotLinked(Entity),
    /// The Bevy entity stands for one already.
    AlreadyLinked(Entity),
    /// The simulation refused.
    Refused(Refusal),
}

impl From<Refusal> for CascadeError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl fmt::Display for CascadeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotLinked(entity) => {
                write!(f, "the Bevy entity {entity} was never linked, or has been destroyed: see `Cascade::link`")
            }
            Self::AlreadyLinked(entity) => {
                write!(f, "the Bevy entity {entity} is linked already: give it all its outputs in one call")
            }
            Self::Refused(refusal) => refusal.fmt(f),
        }
    }
}

impl Error for CascadeError {}
