//! What looks at a simulation from outside the tick: explanations, saves and recordings.

pub(crate) mod explain;
#[cfg(feature = "serde")]
pub mod history;
#[cfg(feature = "serde")]
pub(crate) mod save;
