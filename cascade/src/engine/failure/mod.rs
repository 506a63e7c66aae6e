//! From a fault in a tick to an error that explains it, and a retry that avoids it.
//!
//! A [`Fault`] records only the stamps of the facts at hand. When the try is over, [`trace`] follows
//! them back to their roots, and [`blame`] takes those roots out of the tick.

mod any_fact;
mod blame;
#[cfg(feature = "serde")]
mod causes;
mod error;
mod fault;
mod trace;

pub use any_fact::AnyFact;
pub use error::{Blamed, Cause, ChainLink, TickError};
pub(crate) use fault::{Fault, LateRound};
