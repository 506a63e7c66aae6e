//! How a Bevy system reaches the simulation.

use std::{error::Error, fmt, mem, ops::Deref};

use bevy_ecs::{
    prelude::*,
    system::{SystemBuffer, SystemMeta, SystemParam},
    world::DeferredWorld,
};

use super::bridge::{self, Bridge};
use crate::{Fact, Refusal, Simulation};

/// A system parameter that spawns entities of the simulation, and emits facts on them.
///
/// Like a `ResMut` it is exclusive. The order of inputs counts, so a game that must be
/// deterministic orders the systems that take it.
#[derive(SystemParam)]
pub struct Cascade<'w, 's> {
    bridge: ResMut<'w, Bridge>,
    commands: Commands<'w, 's>,
    may_have_jumped: Deferred<'s, MayHaveJumped>,
}

impl Cascade<'_, '_> {
    /// Spawns an entity with these outputs, and a Bevy entity that is [`Linked`](super::Linked) to it.
    /// Facts can be emitted on it at once. Its outputs are mirrored with the next commit.
    ///
    /// # Errors
    ///
    /// As for [`Simulation::try_spawn`].
    pub fn spawn(&mut self, outputs: impl crate::Bundle) -> Result<EntityCommands<'_>, CascadeError> {
        let (simulation, links) = self.bridge.parts();
        let handle = simulation.try_spawn(outputs)?;
        let entity = self.commands.spawn_empty().id();
        links.link(handle, entity, &mut self.commands);
        Ok(self.commands.entity(entity))
    }

    /// Like [`spawn`](Self::spawn), for a Bevy entity that exists already.
    ///
    /// # Errors
    ///
    /// If `entity` is linked already, and as for [`Simulation::try_spawn`].
    pub fn link(&mut self, entity: Entity, outputs: impl crate::Bundle) -> Result<(), CascadeError> {
        let (simulation, links) = self.bridge.parts();
        if links.handle(entity).is_some() {
            return Err(CascadeError::AlreadyLinked(entity));
        }
        links.link(simulation.try_spawn(outputs)?, entity, &mut self.commands);
        Ok(())
    }

    /// Queues `fact` for the next tick, however many frames away that is.
    ///
    /// # Errors
    ///
    /// If `entity` is not linked, and as for [`Simulation::try_emit`].
    pub fn emit<F: Fact>(&mut self, entity: Entity, fact: F) -> Result<(), CascadeError> {
        let (simulation, links) = self.bridge.parts();
        let handle = links.handle(entity).ok_or(CascadeError::NotLinked(entity))?;
        Ok(simulation.try_emit(handle, fact)?)
    }

    /// The simulation's handle for a Bevy entity, for instance to put in a field of a fact.
    ///
    /// # Errors
    ///
    /// If `entity` is not linked.
    pub fn handle(&self, entity: Entity) -> Result<crate::Entity, CascadeError> {
        self.bridge.handle(entity)
    }

    /// The Bevy entity for a handle, such as the field of an output or an event.
    ///
    /// An entity that was spawned by a rule, or by `Simulation::spawn`, has no Bevy entity at first. It gets one with
    /// its first mirrored output or relayed message.
    pub fn entity(&self, handle: crate::Entity) -> Option<Entity> {
        self.bridge.entity(handle)
    }

    /// The simulation itself: for its state and resources, global facts, timers, snapshots and saves.
    ///
    /// To start a new game, assign another simulation to it. After a new game, a load or a restore, Bevy's entities and
    /// mirrors are updated when this system's commands are applied.
    pub fn simulation(&mut self) -> &mut Simulation {
        self.may_have_jumped.0 = true;
        self.bridge.parts().0
    }
}

/// Whether a system has had the whole simulation since its commands were last applied.
#[derive(Default)]
struct MayHaveJumped(bool);

impl SystemBuffer for MayHaveJumped {
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        if mem::take(&mut self.0) {
            bridge::show_jump(world);
        }
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        if mem::take(&mut self.0) {
            world.commands().queue(bridge::show_jump);
        }
    }
}

/// A system parameter that only reads the simulation, so a run condition can take it.
#[derive(SystemParam)]
pub struct CascadeReader<'w> {
    bridge: Res<'w, Bridge>,
}

impl CascadeReader<'_> {
    /// The simulation's handle for a Bevy entity, like [`Cascade::handle`].
    ///
    /// # Errors
    ///
    /// If `entity` is not linked.
    pub fn handle(&self, entity: Entity) -> Result<crate::Entity, CascadeError> {
        self.bridge.handle(entity)
    }

    /// The Bevy entity for a handle, like [`Cascade::entity`].
    pub fn entity(&self, handle: crate::Entity) -> Option<Entity> {
        self.bridge.entity(handle)
    }

    /// The simulation, to read. Readers on other threads wait until the value is dropped, so do not
    /// keep it around a parallel loop that uses this parameter.
    pub fn simulation(&self) -> impl Deref<Target = Simulation> {
        self.bridge.lock()
    }
}

/// Why [`Cascade`] refused a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CascadeError {
    /// The Bevy entity stands for no entity of the simulation.
    NotLinked(Entity),
    /// The Bevy entity already stands for an entity of the simulation.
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
