//! Recordings of a game, tick by tick: to read what happened, to rebuild the state, or to replay it.
//!
//! This module needs the Cargo feature `serde`.
//!
//! [`Simulation::record`](crate::Simulation::record) streams a recording to a writer, at a [`Level`] of detail, and
//! [`History`] reads it. [`Simulation::compare`](crate::Simulation::compare) finds where two differ.
//!
//! ```
//! use cascade::{history::{History, Level}, prelude::*};
//! # use serde::{Deserialize, Serialize};
//! # #[fact] #[derive(Serialize, Deserialize)] struct Earn(u32);
//! # #[output] #[derive(Serialize, Deserialize)] struct Gold(u32);
//! # #[committer] fn earn(gold: &Gold, earned: &Earn) -> Gold { Gold(gold.0 + earned.0) }
//! # #[cascade::schema(earn)] struct Game;
//!
//! let mut sim = Simulation::new(Game);
//! let recording = sim.record(Vec::new(), Level::Replay)?;
//! let hero = sim.spawn(Gold(0));
//! sim.emit(hero, Earn(5));
//! sim.tick()?;
//! let bytes = recording.finish()?;
//!
//! let mut again = Simulation::new(Game);
//! History::open(&bytes[..])?.replay(&mut again)?;
//! assert_eq!(again.get::<Gold>(hero).map(|gold| gold.0), Some(5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod apply;
mod compare;
mod difference;
mod error;
mod fills;
mod frames;
mod reader;
mod record;
mod recorder;
mod recording;

pub(crate) use apply::{Edits, apply, check_follows};
pub(crate) use compare::compare;
pub use difference::Difference;
pub use error::HistoryError;
pub(crate) use fills::Fills;
pub(crate) use frames::{Effect, Frame};
pub use reader::History;
pub(crate) use reader::Step;
pub use record::{Link, RecordedEvent, RecordedInput, RecordedTick};
pub(crate) use recorder::Recorder;
pub use recording::{Level, Recording};
