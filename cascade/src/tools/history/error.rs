//! Why a recording could not be followed.

use std::{error::Error, fmt};

use super::Level;
use crate::{Refusal, SaveError, TickError};

/// Why a recording could not be read, rebuilt, replayed or compared. `{:?}` prints the same text as `{}`.
#[non_exhaustive]
pub enum HistoryError {
    /// The file cannot be read, or does not fit the game.
    File(SaveError),
    /// The recording ends here, because writing it failed for this reason.
    Stopped(String),
    /// The recording's [`Level`] is too low for what was asked.
    LevelTooLow {
        /// The recording's level.
        recorded: Level,
        /// The lowest level that would do.
        needed: Level,
    },
    /// The simulation is not where the recording left it.
    OutOfStep {
        /// The tick that the recording has next.
        recorded: u64,
        /// The tick that the simulation has next.
        simulated: u64,
    },
    /// After the tick with this number, the state is not the recorded one.
    Diverged(u64),
    /// A tick that committed in the recording has failed in the replay.
    Failed(TickError),
    /// The two recordings have no tick in common.
    NoCommonTick,
    /// The recording has none of the ticks that were asked for. The pair is its lowest and highest tick number, if it
    /// has any ticks.
    NoSuchTick(Option<(u64, u64)>),
}

impl From<SaveError> for HistoryError {
    fn from(error: SaveError) -> Self {
        Self::File(error)
    }
}

impl From<Refusal> for HistoryError {
    fn from(refusal: Refusal) -> Self {
        Self::File(refusal.into())
    }
}

impl fmt::Display for HistoryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(error) => error.fmt(f),
            Self::Stopped(reason) => write!(f, "the recording stopped here: {reason}"),
            Self::LevelTooLow { recorded, needed } => {
                write!(f, "this needs a recording at `Level::{needed:?}`, and it is at `Level::{recorded:?}`")
            }
            Self::OutOfStep { recorded, simulated } => write!(
                f,
                "the recording is at tick {recorded}, and the simulation at {simulated}: \
                 let nothing else advance either"
            ),
            Self::Diverged(tick) => write!(
                f,
                "after tick {tick} the state is not the recorded one: the rules, types or resources differ, \
                 or a rule is not deterministic"
            ),
            Self::Failed(error) => write!(f, "a tick that committed in the recording has failed: {error}"),
            Self::NoSuchTick(None) => f.write_str("the recording has no tick"),
            Self::NoSuchTick(Some((first, last))) => {
                write!(f, "the recording has none of these ticks: its own go from {first} to {last}")
            }
            Self::NoCommonTick => f.write_str("the recordings have no tick in common"),
        }
    }
}

impl fmt::Debug for HistoryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for HistoryError {}
