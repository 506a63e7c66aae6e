//! Records ticks as they commit.

use std::io::{self, Write};

use super::{Simulation, ticking::Moment};
use crate::{
    SaveError, SaveFormat,
    base::panics,
    tools::{
        history::{Frame, Level, Recorder, Recording},
        save::Purpose,
    },
};

impl Simulation {
    /// Starts to record each tick that commits, and ends any earlier recording. Read the result with
    /// [`History`](crate::tools::history::History).
    ///
    /// Each tick is one write and one flush, so a crash loses at most the tick that was running.
    /// Above [`Level::Audit`] the recording starts with a save, and each [`restore`](Self::restore)
    /// or [`load`](Self::load) adds another.
    ///
    /// # Errors
    ///
    /// If a tick has begun and not committed, or the writer fails. Above [`Level::Audit`], also if the state cannot be
    /// saved or hashed. Errors that come later are returned by [`Recording::finish`].
    pub fn record<W: Write + Send + 'static>(&mut self, writer: W, level: Level) -> Result<Recording<W>, SaveError> {
        let key = self.key_frame(level)?;
        let (recorder, recording) = Recorder::start(writer, level, &self.world.schema, &key)?;
        self.set_recorder(Some(Box::new(recorder)));
        Ok(recording)
    }

    /// Sets or removes the recorder, and gives the world an empty edit log if the recorder's level needs one.
    pub(super) fn set_recorder(&mut self, recorder: Option<Box<Recorder>>) {
        self.world.watch.edit_log =
            recorder.as_ref().filter(|recorder| recorder.level > Level::Audit).map(|_| Box::default());
        self.engine.tracing.has_events = recorder.is_some() && !self.world.schema.events().is_empty();
        self.recorder = recorder;
    }

    fn key_frame(&mut self, level: Level) -> Result<Frame, SaveError> {
        self.check_between_ticks()?;
        let mut save = Vec::new();
        if level > Level::Audit {
            self.world_hash()?;
            save = self.save_for(Purpose::Recording, SaveFormat::Binary)?;
        }
        Ok(Frame::Key { level, tick: self.world.tick, save })
    }

    #[inline]
    pub(super) fn note(&mut self, moment: Moment) {
        if self.recorder.is_some() {
            self.tell_recorder(moment);
        }
    }

    #[inline(never)]
    fn tell_recorder(&mut self, moment: Moment) {
        let Some(recorder) = &mut self.recorder else { return };
        self.world.watch.set_ticking(matches!(moment, Moment::Sealing | Moment::Committing));
        match moment {
            Moment::Sealing | Moment::Sealed => {}
            Moment::Committing => recorder.note_blamed(&self.world.schema, &self.queue, &self.engine),
            Moment::Committed => self.send(Self::tick_frame),
            Moment::Jumped => self.send(|sim, recorder| sim.key_frame(recorder.level)),
        }
    }

    fn tick_frame(&mut self, recorder: &mut Recorder) -> Result<Frame, SaveError> {
        if recorder.level > Level::Audit && self.world.watch.edit_log.is_none() {
            return Err(io::Error::other("the fact of a timer that is tried again cannot be cloned").into());
        }
        if let Some(trace) = self.engine.tracing.last().filter(|_| self.engine.tracing.has_events) {
            recorder.note_events(&self.world.schema, &self.published, trace);
        }
        let hash = (recorder.level > Level::Audit).then(|| self.world_hash()).transpose()?;
        recorder.frame(self.game(), &self.published, self.world.watch.edit_log.as_deref().zip(hash))
    }

    fn send(&mut self, frame: fn(&mut Self, &mut Recorder) -> Result<Frame, SaveError>) {
        let Some(mut recorder) = self.recorder.take() else { return };
        // Encoding compares and hashes values. The world's change cannot be undone, so a panic is retried once, and a
        // second panic ends the recording.
        let mut attempt = || panics::catch(|| frame(self, &mut recorder));
        let frame = attempt().or_else(|_| attempt()).unwrap_or_else(|payload| {
            Err(io::Error::other(format!("a value panicked while it was recorded: {}", panics::message_of(&payload)))
                .into())
        });
        let goes_on = recorder.send(frame);
        self.set_recorder(goes_on.then_some(recorder));
    }
}
