//! The resource that holds the simulation, and the system that ticks it.

use std::mem;

use bevy_ecs::{prelude::*, system::RunSystemOnce};
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

use super::{CascadeError, TickFailed, Ticked, links::Links, relay::Relay};
use crate::{
    Destroy, Simulation, TickError, TickOptions,
    simulation::{Follower, Jump},
};

#[derive(Resource)]
pub(super) struct Bridge {
    /// A resource must be `Sync`, and a simulation is not. Only shared access to the bridge takes the lock.
    simulation: ReentrantMutex<Simulation>,
    follower: Follower,
    options: TickOptions,
    /// The simulation's epoch when its state was last shown to Bevy.
    epoch: (u64, u64),
    /// Whether the simulation has jumped (been restored, loaded or replaced) since it was last shown to Bevy.
    has_jumped: bool,
    links: Links,
    pub relays: Vec<Box<dyn Relay>>,
}

impl Bridge {
    pub fn new(mut simulation: Simulation, options: TickOptions) -> Self {
        Self {
            follower: simulation.follow(),
            epoch: simulation.epoch(),
            simulation: ReentrantMutex::new(simulation),
            options,
            has_jumped: false,
            links: Links::default(),
            relays: Vec::new(),
        }
    }

    /// The simulation and the links, after updating the links for any restore, load or replacement by a system.
    pub fn parts(&mut self) -> (&mut Simulation, &mut Links) {
        let simulation = self.simulation.get_mut();
        let jump = simulation.read_jump(&mut self.follower);
        if let Jump::Replaced = jump {
            self.relays.iter_mut().for_each(|relay| relay.subscribe(simulation));
            self.epoch = simulation.epoch();
        }
        if !matches!(jump, Jump::None) {
            self.links.retire(&jump, simulation);
            self.has_jumped = true;
        }
        (simulation, &mut self.links)
    }

    pub fn lock(&self) -> ReentrantMutexGuard<'_, Simulation> {
        self.simulation.lock()
    }

    pub fn handle(&self, entity: Entity) -> Result<crate::Entity, CascadeError> {
        self.links.handle(entity).filter(|&handle| !self.has_ended(handle)).ok_or(CascadeError::NotLinked(entity))
    }

    pub fn entity(&self, handle: crate::Entity) -> Option<Entity> {
        self.links.entity(handle).filter(|_| !self.has_ended(handle))
    }

    /// Whether the next call of [`parts`](Self::parts) will retire the link.
    fn has_ended(&self, handle: crate::Entity) -> bool {
        self.lock().unread_jump(&self.follower).ends(handle)
    }

    /// Queues `Destroy` for the simulation's entity that `entity` stood for. That `Destroy` is then an input like any
    /// other, which a snapshot keeps and a load drops.
    pub fn release(&mut self, entity: Entity) {
        let (simulation, links) = self.parts();
        if let Some(handle) = links.release(entity, simulation.tick_number())
            && simulation.try_emit(handle, Destroy).is_err()
        {
            links.refused.push(handle);
        }
    }

    /// Runs the relays and despawns the dead. It changes the Bevy world only by commands, so that hooks and observers
    /// can use the simulation.
    fn show(&mut self, commands: &mut Commands) {
        let (simulation, links) = (&*self.simulation.get_mut(), &mut self.links);
        self.relays.iter_mut().for_each(|relay| relay.pass_on(simulation, links, commands));

        let (epoch, (tick, undoings)) = (simulation.epoch(), self.epoch);
        let is_accounted_for = epoch == (tick, undoings) || epoch == (tick + 1, undoings);
        let destroyed = if epoch.0 == tick { &[] } else { simulation.destroyed() };
        links.despawn_dead(is_accounted_for.then_some(destroyed), simulation.state(), commands);
        (self.epoch, self.has_jumped) = (epoch, false);
    }
}

pub(super) fn tick(mut bridge: ResMut<Bridge>, mut commands: Commands) {
    let options = bridge.options.clone();
    let (simulation, links) = bridge.parts();

    links.refused.retain(|&handle| simulation.try_emit(handle, Destroy).is_err());
    match simulation.tick_with(&options) {
        Ok(mut report) => {
            mem::take(&mut report.failures).into_iter().for_each(|error| fail(error, &mut commands));
            commands.write_message(Ticked(report));
        }
        Err(error) => fail(error, &mut commands),
    }
    // Needed even without a commit: a system may have ticked, or a failure may have undone a spawn.
    bridge.show(&mut commands);
}

/// Shows a restore, a load or a new game to Bevy without waiting for a fixed step. Otherwise systems would find
/// entities that are `Linked` to nothing, and a paused game would go on showing the old world.
pub(super) fn show_jump(world: &mut World) {
    let mut bridge = world.resource_mut::<Bridge>();
    bridge.parts();
    if bridge.has_jumped {
        let show = |mut bridge: ResMut<Bridge>, mut commands: Commands| bridge.show(&mut commands);
        world.run_system_once(show).expect("the world has the bridge");
    }
}

/// A failure is never silent: it goes to Bevy's error handler too, which by default logs it.
fn fail(error: TickError, commands: &mut Commands) {
    let text = error.to_string();
    commands.write_message(TickFailed(error));
    commands.queue(|_: &mut World| -> Result { Err(BevyError::error(text)) });
}
