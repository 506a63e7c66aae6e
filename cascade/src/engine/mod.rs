//! Runs ticks.

pub(crate) mod failure;
pub(crate) mod queue;
mod refusal;
pub(crate) mod tick;

pub use refusal::Refusal;
pub(crate) use refusal::or_panic;
