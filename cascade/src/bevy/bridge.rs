//! The resource that holds the simulation, and the system that ticks it.

use std::{
    mem,
    sync::{Mutex, PoisonError},
};

use bevy_ecs::prelude::*;

use super::{TickFailed, Ticked, links::Links};
use crate::{Destroy, Simulation, TickError, TickOptions};

/// Passes what one subscription has not yet read on to Bevy.
pub(super) type Relay = Box<dyn FnMut(&mut Links, &mut Commands) + Send + Sync>;

#[derive(Resource)]
pub(super) struct Bridge {
    /// A resource must be `Sync`, and a simulation is not. The mutex is never locked.
    simulation: Mutex<Simulation>,
    options: TickOptions,
    /// The simulation's, when the last step ended.
    epoch: (u64, u64),
    pub relays: Vec<Relay>,
}

impl Bridge {
    pub fn new(simulation: Simulation, options: TickOptions) -> Self {
        Self { epoch: simulation.epoch(), simulation: Mutex::new(simulation), options, relays: Vec::new() }
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        self.simulation.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Changes the Bevy world only by commands, so that hooks and observers can use the simulation.
pub(super) fn tick(mut bridge: ResMut<Bridge>, mut links: ResMut<Links>, mut commands: Commands) {
    let (options, (tick, undoings)) = (bridge.options.clone(), bridge.epoch);
    let simulation = bridge.simulation();

    // What a full queue refuses is tried again in the next step.
    links.abandoned.retain(|&handle| simulation.try_emit(handle, Destroy).is_err());
    match simulation.tick_with(&options) {
        Ok(mut report) => {
            mem::take(&mut report.failures).into_iter().for_each(|error| fail(error, &mut commands));
            commands.write_message(Ticked(report));
        }
        Err(error) => fail(error, &mut commands),
    }

    // Also without a commit: a system may have restored a snapshot, or a failure undone a spawn.
    for relay in &mut bridge.relays {
        relay(&mut links, &mut commands);
    }
    let simulation = bridge.simulation();
    let epoch = simulation.epoch();
    let is_accounted_for = epoch == (tick, undoings) || epoch == (tick + 1, undoings);
    let destroyed = if epoch.0 == tick { &[] } else { simulation.destroyed() };
    links.despawn_dead(is_accounted_for.then_some(destroyed), simulation.state(), &mut commands);
    bridge.epoch = epoch;
}

/// A failure is never silent: it goes to Bevy's error handler too, which by default logs it.
fn fail(error: TickError, commands: &mut Commands) {
    let text = error.to_string();
    commands.write_message(TickFailed(error));
    commands.queue(|_: &mut World| -> Result { Err(BevyError::error(text)) });
}
