//! From a fault in a tick to an error that explains it, and a retry that avoids it.
//!
//! An ordinary try only notices that it has failed. It is then made again, traced and with a
//! [`Diagnosis`], which records each [`Fault`]. When that try is over, [`blame`] follows the faults'
//! facts back to their roots, which the next try leaves out.

pub(super) mod blame;
mod diagnosis;
mod error;
mod fault;

pub(super) use diagnosis::Diagnosis;
pub(crate) use error::Chain;
pub use error::{Blamed, Cause, ChainLink, TickError};
pub(super) use fault::{Counted, Culprits, Fault};
