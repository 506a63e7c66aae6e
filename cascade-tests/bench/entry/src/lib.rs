//! The workloads in cascade: through the public macros, with default settings, one `emit` for each
//! input.

pub mod abilities;
pub mod cards;
pub mod chain;
pub mod combat;
pub mod each_tick;
pub mod join;
pub mod key;
pub mod query;
pub mod radius;
pub mod shop;
pub mod spawn;
pub mod spread;
pub mod stages;
pub mod stats;
pub mod tree;

mod host;
