//! The host's end of a recording.

use std::{
    fmt,
    io::Write,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize};

use super::Frame;
use crate::SaveError;

/// How much a recording holds. Each level has all of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    /// Each committed tick's inputs and events as text, and each event's chain of causes. No type
    /// needs serde for it.
    Audit,
    /// Also a save, and each tick's changes and hash, so that the state can be rebuilt without running the rules.
    /// Outputs, and facts in timers, need serde and a hash.
    Rebuild,
    /// Also all that the rules need to run each tick again. Inputs need serde too.
    Replay,
}

/// A recording that is being written, from [`Simulation::record`](crate::Simulation::record).
///
/// A tick commits even if it cannot be recorded. Call [`finish`](Self::finish) to get that error. The recording ends
/// when this is dropped.
#[must_use = "a recording ends when it is dropped, and only `finish` tells whether it has failed"]
pub struct Recording<W>(pub(super) Arc<Mutex<Output<W>>>);

pub(super) enum Output<W> {
    Open(W),
    Failed(SaveError),
    Finished,
}

impl<W> Recording<W> {
    /// Whether a tick could not be recorded. If so, the recording has stopped, and [`finish`](Self::finish) returns the
    /// error.
    pub fn has_failed(&self) -> bool {
        matches!(*lock(&self.0), Output::Failed(_))
    }

    /// Ends the recording, and gives back the writer, which has been flushed.
    ///
    /// # Errors
    ///
    /// If the writer has failed, or a value could not be saved or hashed.
    pub fn finish(self) -> Result<W, SaveError> {
        match std::mem::replace(&mut *lock(&self.0), Output::Finished) {
            Output::Open(writer) => Ok(writer),
            Output::Failed(error) => Err(error),
            Output::Finished => unreachable!("`finish` takes the only handle"),
        }
    }
}

impl<W> fmt::Debug for Recording<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("has_failed", &self.has_failed()).finish()
    }
}

/// Ignores poisoning: a writer that panics leaves at worst half a frame, as a crash does.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The simulation's end of a recording, whatever its writer.
pub(super) trait Destination: Send + Sync {
    /// Writes a frame or, given an error, ends the recording with it. Tells whether the recording goes on.
    fn send(&self, frame: Result<Frame, SaveError>) -> bool;
}

impl<W: Write + Send> Destination for Mutex<Output<W>> {
    fn send(&self, frame: Result<Frame, SaveError>) -> bool {
        let mut output = lock(self);
        let Output::Open(writer) = &mut *output else { return false };
        let mut bytes = Vec::new();
        match &frame {
            Ok(frame) => frame.append_to(&mut bytes),
            // So that a reader does not take the gap for the end of the game.
            Err(error) => Frame::Stopped(error.to_string()).append_to(&mut bytes),
        }
        let written = writer.write_all(&bytes).and_then(|()| writer.flush());
        frame.and(written.map_err(SaveError::from)).map_err(|error| *output = Output::Failed(error)).is_ok()
    }
}
