//! Runs ticks: tries, retries, suspension and the commit.

use std::mem;

use super::Simulation;
use crate::{
    Admission, Blamed, OnFailure, OnIncomplete, TickError, TickOptions, TickReport, TickStatus,
    engine::tick::{Meter, Progress},
};

/// What a recording must hear of.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// The due timers are about to fire.
    Sealing,
    /// A try is about to begin, with its roots in the inlets.
    Trying,
    /// The rules have run, and the plan is about to be written.
    Committing,
    /// The try has failed, and what it wrote has been taken back.
    Failed,
    Committed,
    /// The world has changed by other means than a tick.
    Jumped,
}

impl Simulation {
    /// Runs the rules on the queued facts until nothing more follows, then commits every output at
    /// once and publishes what has changed.
    ///
    /// # Errors
    ///
    /// After a conflict, a guardrail, a committer's error, a failed invariant or a panic in a rule,
    /// nothing has changed. The error hands back the inputs behind the fault, and the next call
    /// retries the tick with the rest.
    #[inline]
    pub fn tick(&mut self) -> Result<TickReport, TickError> {
        self.tick_with(&TickOptions::new())
    }

    /// Like [`tick`](Self::tick), within budgets. The report's status tells whether it committed.
    ///
    /// # Errors
    ///
    /// As for `tick`, unless failures are isolated, and under [`OnIncomplete::Error`].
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
        self.queue.is_idle() && self.driver.is_idle() && self.world.births.is_empty() && !self.world.has_due_timer()
    }

    #[inline]
    fn pass_time(&mut self) -> TickReport {
        self.published.clear();
        self.snapshots.trim(&mut self.world);
        self.world.tick += 1;
        TickReport::idle(self.world.tick - 1)
    }

    #[inline(never)]
    fn run_tick(&mut self, options: &TickOptions) -> Result<TickReport, TickError> {
        let mut meter = Meter::start(options);
        if !self.queue.is_sealed() {
            self.seal(options.input_budget);
        }
        let isolates = options.on_failure == OnFailure::Isolate;
        loop {
            if !mem::take(&mut self.is_suspended) {
                self.note(Moment::Trying);
                self.driver.begin(&self.world, self.queue.roots());
            }
            match self.driver.advance(&self.world, &mut meter, isolates) {
                Progress::Done if self.commit() => return Ok(self.conclude()),
                Progress::Paused => return self.pause(options.on_incomplete),
                Progress::Done | Progress::Failed => {
                    self.note(Moment::Failed);
                    let mut errors = self.driver.fail(&mut self.world);
                    let blamed = || errors.iter().flat_map(TickError::blamed);
                    self.queue.hand_back(blamed().filter(|root| root.fact().is_some()).count());
                    self.undoings += u64::from(blamed().any(|root| matches!(root, Blamed::Spawn { .. })));
                    if !isolates {
                        return Err(errors.swap_remove(0));
                    }
                    self.failures.append(&mut errors);
                }
            }
        }
    }

    /// Whether a tick has begun, run out of budget, and waits for the next call.
    pub fn is_suspended(&self) -> bool {
        self.is_suspended
    }

    #[cfg(not(feature = "serde"))]
    #[inline]
    pub(super) fn note(&mut self, _: Moment) {}

    #[inline]
    pub(super) fn seal(&mut self, budget: Option<(usize, Admission)>) {
        self.note(Moment::Sealing);
        self.queue.seal(&mut self.world, &mut self.driver, budget);
    }

    #[inline]
    fn commit(&mut self) -> bool {
        self.note(Moment::Committing);
        self.driver.commit(&mut self.world, &mut self.published)
    }

    /// What follows a commit.
    fn conclude(&mut self) -> TickReport {
        self.note(Moment::Committed);
        let mut report = self.report(TickStatus::Committed);
        report.tick -= 1;
        self.snapshots.trim(&mut self.world);
        let changed = self.published.changed.iter();
        report.mutations = changed.map(|output| self.published.changes[output as usize].len() as u64).sum();
        self.driver.tracer.iter_mut().for_each(|tracer| tracer.note_late(self.queue.parked()));
        self.queue.reopen(&self.world, &mut self.driver, &self.published);
        for position in 0..self.later_relevances.len() {
            let (entity, relevance) = self.later_relevances[position];
            self.set_relevance(entity, relevance);
        }
        self.later_relevances.clear();
        self.subscribers.feed(&self.world, &self.published);
        report
    }

    fn pause(&mut self, on_incomplete: OnIncomplete) -> Result<TickReport, TickError> {
        if on_incomplete == OnIncomplete::Suspend {
            self.is_suspended = true;
            return Ok(self.report(TickStatus::Suspended));
        }
        self.driver.undo(&self.world, |_| true, |_, _, _| {});
        match on_incomplete {
            OnIncomplete::Error => Err(TickError::out_of_budget(self.world.tick)),
            _ => Ok(self.report(TickStatus::RolledBack)),
        }
    }

    #[inline]
    fn report(&mut self, status: TickStatus) -> TickReport {
        let mut report = self.driver.report(self.world.tick, status);
        (report.backlog, report.failures) = (self.queue.waiting(), mem::take(&mut self.failures));
        report
    }
}
