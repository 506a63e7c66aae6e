//! Runs ticks.

use super::{Simulation, subscribers::Subscribers};
use crate::{
    TickError, TickOptions, TickReport, TickStatus,
    base::Panics,
    engine::{Passed, Readers},
};

/// The moments that a recording must be told of.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// The due timers are about to fire. At `Sealed` they have fired.
    Sealing,
    Sealed,
    /// The rules have run, and the tick is about to commit. At `Committed` it has committed.
    Committing,
    Committed,
    /// The world has changed by other means than a tick, such as a load or a restore.
    Jumped,
}

/// The subscriptions and the recording.
struct HostReaders<'a> {
    subscribers: &'a mut Subscribers,
    #[cfg(feature = "serde")]
    recorder: &'a mut Option<Box<crate::tools::history::Recorder>>,
}

impl Readers for HostReaders<'_> {
    #[inline]
    fn are_any(&self) -> bool {
        #[cfg(feature = "serde")]
        if self.recorder.is_some() {
            return true;
        }
        self.subscribers.are_any()
    }

    fn stage(&mut self, tick: &Passed<'_>, panics: &mut Panics) {
        self.subscribers.stage_changes(tick.changes, panics);
        self.subscribers.stage_events(tick, panics);
        #[cfg(feature = "serde")]
        self.recorder.iter_mut().for_each(|recorder| recorder.note_roots(tick, panics));
    }
}

impl Simulation {
    /// Runs one tick: the rules act on the queued facts, step by step, until nothing more follows. The tick then
    /// commits, and its [`mutations`](Self::mutations) and [`events`](Self::events) can be read.
    ///
    /// # Errors
    ///
    /// If the tick fails, for instance because an invariant does not hold or a rule panics. [`Cause`](crate::Cause)
    /// lists the reasons. None of the tick's changes is kept. The error hands back the inputs that are to blame, and
    /// the next call runs the tick again without them.
    #[inline]
    pub fn tick(&mut self) -> Result<TickReport, TickError> {
        self.tick_with(&TickOptions::new())
    }

    /// Like [`tick`](Self::tick), with budgets and a choice of what to do about failures.
    ///
    /// Under a time or work budget, `Ok` does not mean that the tick has committed. Look at the report's
    /// [`status`](TickReport::status).
    ///
    /// # Errors
    ///
    /// The same as for [`tick`](Self::tick), except that [`OnFailure::Isolate`](crate::OnFailure::Isolate) puts
    /// failures in the report. Also if a budget runs out under [`OnIncomplete::Error`](crate::OnIncomplete::Error).
    pub fn tick_with(&mut self, options: &TickOptions) -> Result<TickReport, TickError> {
        if self.is_idle() { Ok(self.pass_time()) } else { self.run_tick(options) }
    }

    /// Whether the coming tick has no root, nothing to publish, and nobody to tell.
    #[inline]
    fn is_idle(&self) -> bool {
        #[cfg(feature = "serde")]
        if self.recorder.is_some() {
            return false;
        }
        self.queue.is_idle()
            && self.engine.is_idle()
            && self.world.births.is_empty()
            && !self.world.timers.any_due(self.world.tick)
    }

    #[inline]
    fn pass_time(&mut self) -> TickReport {
        self.published.clear(&mut self.world.watch.journal);
        self.snapshots.trim(&mut self.world);
        self.world.tick += 1;
        self.review_memory();
        TickReport::idle(self.world.tick - 1)
    }

    #[inline(never)]
    fn run_tick(&mut self, options: &TickOptions) -> Result<TickReport, TickError> {
        if self.queue.is_sealed() {
            self.queue.end_frame();
            options
                .input_budget
                .into_iter()
                .for_each(|budget| self.engine.narrow(&self.world, &mut self.queue, budget));
        } else if let Some(error) = self.seal(options) {
            self.engine.isolate(error, options.on_failure)?;
        }
        let readers = &mut HostReaders {
            subscribers: &mut self.subscribers,
            #[cfg(feature = "serde")]
            recorder: &mut self.recorder,
        };
        match self.engine.run(&mut self.world, &mut self.queue, options, readers)? {
            TickStatus::Committed => Ok(self.commit()),
            status => Ok(self.engine.report(self.world.tick, &self.queue, status)),
        }
    }

    /// Whether a tick has run out of its budget, and waits for the next call of [`tick`](Self::tick) or
    /// [`tick_with`](Self::tick_with) to resume it.
    pub fn is_suspended(&self) -> bool {
        self.engine.is_suspended()
    }

    #[cfg(not(feature = "serde"))]
    #[inline]
    pub(super) fn note(&mut self, _: Moment) {}

    #[inline]
    pub(super) fn seal(&mut self, options: &TickOptions) -> Option<TickError> {
        self.note(Moment::Sealing);
        self.queue.roots.budgets = options.root_budgets;
        let error = self.queue.seal(&mut self.world, self.engine.facts_mut(), options.input_budget);
        self.note(Moment::Sealed);
        error
    }

    #[inline(never)]
    fn set_later_relevances(&mut self) {
        for position in 0..self.later_relevances.len() {
            let (entity, relevance) = self.later_relevances[position];
            self.set_relevance(entity, relevance);
        }
        self.later_relevances.clear();
    }

    #[inline]
    fn commit(&mut self) -> TickReport {
        self.note(Moment::Committing);
        let mutations = self.engine.commit(&mut self.world, &mut self.queue, &mut self.published);
        self.note(Moment::Committed);
        self.snapshots.trim(&mut self.world);
        self.queue.reopen(&self.world, self.engine.facts_mut(), &self.published);
        if !self.later_relevances.is_empty() {
            self.set_later_relevances();
        }
        self.subscribers.deliver(&self.world, &self.published);
        self.engine.peak.note(self.engine.load() + mutations + self.standing_load());
        let report = self.engine.report(self.world.tick - 1, &self.queue, TickStatus::Committed);
        self.review_memory();
        TickReport { mutations, ..report }
    }
}
