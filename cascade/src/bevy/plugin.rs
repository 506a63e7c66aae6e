//! The plugin.

use std::sync::Mutex;

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;

use super::{
    TickFailed, Ticked,
    bridge::{self, Bridge},
};
use crate::{OnFailure, Simulation, TickOptions};

/// Ticks a simulation once in each run of [`FixedUpdate`], in [`CascadeSystems`].
///
/// The app also needs Bevy's `TimePlugin`, which runs that schedule and keeps messages until it has
/// run. `DefaultPlugins` and `MinimalPlugins` include it.
#[derive(Debug)]
pub struct CascadePlugin {
    /// `Plugin::build` takes `&self`, and must move this out.
    simulation: Mutex<Option<Simulation>>,
    options: TickOptions,
}

impl CascadePlugin {
    /// Ticks with no budget and [`OnFailure::Isolate`], so that each of Bevy's fixed steps commits one tick.
    pub fn new(simulation: Simulation) -> Self {
        Self::with_options(simulation, TickOptions::new().on_failure(OnFailure::Isolate))
    }

    /// Ticks with these options. A tick that is suspended, or fails, goes on in Bevy's next fixed step.
    pub fn with_options(simulation: Simulation, options: TickOptions) -> Self {
        Self { simulation: Mutex::new(Some(simulation)), options }
    }
}

impl Plugin for CascadePlugin {
    fn build(&self, app: &mut App) {
        let simulation = self.simulation.lock().ok().and_then(|mut simulation| simulation.take());
        app.insert_resource(Bridge::new(simulation.expect("a plugin is built once"), self.options.clone()))
            .add_message::<Ticked>()
            .add_message::<TickFailed>()
            .add_systems(FixedUpdate, bridge::tick.in_set(CascadeSystems));
    }
}

/// The tick, in [`FixedUpdate`]. Emit before it, and read its components and messages after it.
/// A run condition on this set pauses the simulation.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CascadeSystems;
