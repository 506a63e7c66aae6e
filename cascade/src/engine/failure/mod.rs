//! From a fault in a tick to an error that explains it, and a retry that avoids it.
//!
//! An ordinary try only notices that it has failed. That starts a [`Search`], whose tries are traced and have a
//! [`Diagnosis`], which records each [`Fault`]. After each such try the [`Evidence`] gives the roots behind the faults,
//! and the search decides which [`Participants`] the next try has.

mod diagnosis;
mod error;
mod evidence;
mod fault;
mod participants;
mod search;

pub(super) use diagnosis::Diagnosis;
pub(crate) use error::Chain;
pub use error::{Blamed, Cause, ChainLink, TickError};
pub(super) use evidence::Evidence;
pub(super) use fault::{Counted, Culprits, Fault};
pub(super) use participants::Participants;
pub(super) use search::{Progress, Search};
