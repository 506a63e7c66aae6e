//! The state of a process, from which its progress follows for any tick.

use super::{
    Interruption, Job, Status,
    rules::{Report, Step},
};
use crate::prelude::*;

/// The job that an entity is busy with.
#[output(name = "process::Process")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Process {
    pub(super) job: Job,
    pub(super) status: Status,
    pub(super) done: u32,
    /// The tick up to which `done` counts.
    counted: u64,
    pub(super) step: Option<Timer<Step>>,
    pub(super) report: Option<Timer<Report>>,
    /// The rate of work since `counted`. `None` while the process's condition does not hold.
    #[cfg_attr(feature = "serde", serde(default = "plain_rate"))]
    pub(super) rate: Option<u32>,
    /// Present if the process is a task.
    pub(super) interruption: Option<Interruption>,
}

fn plain_rate() -> Option<u32> {
    Some(1)
}

impl Process {
    pub(super) fn new(job: Job, interruption: Option<Interruption>, tick: u64) -> Self {
        let (status, rate) = (Status::Running, plain_rate());
        Self { job, status, done: 0, counted: tick, step: None, report: None, rate, interruption }
    }

    /// The job that the process does.
    pub fn job(&self) -> Job {
        self.job
    }

    /// Whether the process is working.
    pub fn status(&self) -> Status {
        self.status
    }

    /// How much work is done by the end of `tick`, which is the last committed tick or a later one. For a later tick,
    /// it assumes that no command comes, and that the rate and the condition stay as they are. The answer is exact even
    /// between two [`Advanced`](super::Advanced) facts.
    pub fn done(&self, tick: u64) -> u32 {
        let ticks = match self.status {
            Status::Running => tick.saturating_sub(self.counted),
            Status::Waiting(until) => tick.saturating_sub(until),
            Status::Interrupted => 0,
        };
        self.done + ticks.saturating_mul(self.rate.unwrap_or(0).into()).min(self.left().into()) as u32
    }

    /// The work that remains. It saturates, since in an edited save `done` can exceed the job's work.
    fn left(&self) -> u32 {
        self.job.work.saturating_sub(self.done)
    }

    pub(super) fn is_task(&self) -> bool {
        self.interruption.is_some()
    }

    /// Whether the process is interrupted, and has released its reservations.
    pub(super) fn has_yielded(&self) -> bool {
        self.status == Status::Interrupted && self.interruption.is_some_and(Interruption::releases)
    }

    pub(super) fn is_complete(&self, tick: u64) -> bool {
        // A timer that has failed its tick comes late, perhaps long after the end of a wait.
        let has_worked =
            self.status == Status::Running || matches!(self.status, Status::Waiting(until) if until < tick);
        has_worked && self.rate.is_some() && self.done(tick) >= self.job.work
    }

    pub(super) fn caught_up(self, tick: u64) -> Self {
        let has_waited = matches!(self.status, Status::Waiting(until) if until <= tick);
        let status = if has_waited { Status::Running } else { self.status };
        Self { status, done: self.done(tick), counted: tick, ..self }
    }

    /// How many ticks after `counted` the work is done, if it is under way.
    pub(super) fn ticks_of_work(&self) -> Option<u32> {
        match (self.status, self.rate?, self.left()) {
            (Status::Running, _, 0) => Some(0),
            (Status::Running, rate @ 1.., left) => Some(left.div_ceil(rate)),
            _ => None,
        }
    }

    /// How many ticks after `counted` the process's wait or work ends.
    pub(super) fn ticks_to_step(&self) -> Option<u32> {
        match self.status {
            Status::Waiting(until) => Some((until - self.counted) as u32),
            _ => self.ticks_of_work(),
        }
    }
}
