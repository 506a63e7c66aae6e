//! The Bevy plugin, in an app whose fixed steps Bevy's own `TimePlugin` runs.

mod entities;
mod failures;
mod frames;
mod jumps;
mod mirrors;
mod reader;
mod steps;
