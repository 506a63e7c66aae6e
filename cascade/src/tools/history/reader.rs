//! Reads a recording, a frame at a time.

use std::{fmt, io::Read};

use super::{Effect, Fills, Frame, HistoryError, Level, RecordedTick, frames::MAGIC};
use crate::{
    SaveError,
    tools::save::{Encoded, frame, invalid},
};

/// A recording that is being read. It holds one tick in memory at a time.
///
/// Iterate over it to get each [`RecordedTick`], which needs no simulation. [`rebuild`](Self::rebuild) and
/// [`replay`](Self::replay) take a simulation through the ticks. Reading ends at the first error in the file.
pub struct History<R> {
    reader: R,
    level: Level,
    fingerprint: Option<u64>,
    /// The first frame, until it is taken.
    first: Option<Frame>,
    has_ended: bool,
    is_cut_off: bool,
    /// Whether every value since the last key frame hashes as it did when it was recorded.
    pub(crate) is_verbatim: bool,
    pub(crate) fills: Fills,
}

/// A frame of a recording whose level is at least `Rebuild`.
pub(crate) enum Step {
    Key(Vec<u8>),
    Tick(RecordedTick, Box<Effect>),
}

impl<R: Read> History<R> {
    /// Reads the start of a recording. A file is best given in a [`BufReader`](std::io::BufReader).
    ///
    /// # Errors
    ///
    /// If the bytes are not a recording, or it has a newer format, or is damaged before its first tick.
    pub fn open(mut reader: R) -> Result<Self, HistoryError> {
        frame::read_header(&mut reader, MAGIC, "a cascade recording")?;
        let mut next = || read_frame(&mut reader)?.ok_or(SaveError::CutOff);
        let (fingerprint, first) = match next()? {
            Frame::Fingerprint(fingerprint) => (Some(fingerprint), next()?),
            first => (None, first),
        };
        let Frame::Key { level, .. } = first else { return invalid!("it does not start with a key frame")? };
        Ok(Self {
            reader,
            level,
            fingerprint,
            first: Some(first),
            has_ended: false,
            is_cut_off: false,
            is_verbatim: true,
            fills: Fills::default(),
        })
    }

    /// The level that it was recorded at.
    pub fn level(&self) -> Level {
        self.level
    }

    /// The [fingerprint](crate::Schema::fingerprint) of the schema that it was recorded with. Older
    /// recordings have none.
    ///
    /// The engine does not compare it with your schema's. A rebuild works with changed rules, and a replay reports the
    /// first tick that the change affects.
    pub fn fingerprint(&self) -> Option<u64> {
        self.fingerprint
    }

    /// Whether the recording has ended in the middle of a tick, as it may after a crash. That is not an error: the
    /// ticks before it are whole.
    pub fn is_cut_off(&self) -> bool {
        self.is_cut_off
    }

    pub(super) fn next_frame(&mut self) -> Result<Option<Frame>, HistoryError> {
        if self.first.is_some() || self.has_ended {
            return Ok(self.first.take());
        }
        let frame = read_frame(&mut self.reader);
        self.has_ended = !matches!(frame, Ok(Some(Frame::Key { .. } | Frame::Tick(..))));
        self.is_cut_off = matches!(frame, Err(SaveError::CutOff));
        match frame {
            Err(SaveError::CutOff) => Ok(None),
            Ok(Some(Frame::Stopped(reason))) => Err(HistoryError::Stopped(reason)),
            Ok(Some(Frame::Fingerprint(_))) => invalid!("it has a fingerprint after its start")?,
            frame => Ok(frame?),
        }
    }

    pub(crate) fn next_step(&mut self, needed: Level) -> Result<Option<Step>, HistoryError> {
        if self.level < needed {
            return Err(HistoryError::LevelTooLow { recorded: self.level, needed });
        }
        Ok(match self.next_frame()? {
            None => None,
            Some(Frame::Key { save, .. }) => Some(Step::Key(save)),
            Some(Frame::Tick(record, Some(effect))) => Some(Step::Tick(record, effect)),
            Some(_) => invalid!("a tick lacks its changes")?,
        })
    }
}

fn read_frame(reader: &mut impl Read) -> Result<Option<Frame>, SaveError> {
    let Some(payload) = frame::read(reader)? else { return Ok(None) };
    Ok(Some(match payload.parse().map_err(SaveError::Invalid)? {
        Frame::TickWithEvents(record, mut effect, events) => {
            effect.events = events;
            Frame::Tick(record, Some(effect))
        }
        frame => frame,
    }))
}

/// After a restore or a load, the tick numbers go on from the restored or loaded tick.
impl<R: Read> Iterator for History<R> {
    type Item = Result<RecordedTick, HistoryError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.next_frame().transpose()? {
                Ok(Frame::Tick(record, _)) => return Some(Ok(record)),
                Ok(_) => {}
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl<R> fmt::Debug for History<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("History").field("level", &self.level).finish_non_exhaustive()
    }
}
