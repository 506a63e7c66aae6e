//! Runs a [`Simulation`](crate::Simulation) inside a Bevy app. Needs the `bevy` feature.
//!
//! [`CascadePlugin`] ticks once in each fixed step. Systems spawn and emit through [`Cascade`], and
//! [`CascadeApp`] chooses what comes back as components and messages.
//!
//! In this module a plain `Entity` is Bevy's.

// Apart from `Simulation::epoch`, this module uses only the public API of the rest of the crate.

mod bridge;
mod links;
mod messages;
mod param;
mod plugin;
mod relay;

pub use links::Linked;
pub use messages::{Mutated, Published, TickFailed, Ticked};
pub use param::{Cascade, CascadeError};
pub use plugin::{CascadePlugin, CascadeSystems};
pub use relay::CascadeApp;
