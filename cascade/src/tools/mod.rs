//! What looks at a simulation from outside the tick: explanations, saves, recordings and clients.

pub mod explain;
#[cfg(feature = "serde")]
pub mod history;
#[cfg(feature = "remote")]
pub(crate) mod remote;
#[cfg(feature = "serde")]
pub(crate) mod save;
