//! Runs a [`Simulation`](crate::Simulation) inside a Bevy app. Needs the `bevy` feature.
//!
//! [`CascadePlugin`] ticks once in each fixed step. Systems spawn and emit through [`Cascade`], and
//! [`CascadeApp`] chooses what comes back as components and messages. Run conditions take [`CascadeReader`].
//!
//! In this module a plain `Entity` is Bevy's.

// Apart from `simulation/jumps.rs` and the fields of `Mutation`, this module uses only the crate's public API.

mod app;
mod bridge;
mod links;
mod messages;
mod param;
mod plugin;
mod relay;

pub use app::CascadeApp;
pub use links::Linked;
pub use messages::{Mutated, Published, TickFailed, Ticked};
pub use param::{Cascade, CascadeError, CascadeReader};
pub use plugin::{CascadePlugin, CascadeSystems};
