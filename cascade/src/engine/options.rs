//! How the host wants one tick run.

use std::time::Duration;

use crate::Relevance;

/// The options of [`Simulation::tick_with`](crate::Simulation::tick_with). The default has no budget.
///
/// ```
/// # use cascade::{Admission, OnFailure, TickOptions};
/// let options = TickOptions::new()
///     .time_budget(std::time::Duration::from_millis(2))
///     .input_budget(10_000, Admission::VisibleFirst)
///     .on_failure(OnFailure::Isolate);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct TickOptions {
    pub(crate) time_budget: Option<Duration>,
    pub(crate) work_budget: Option<u64>,
    pub(crate) input_budget: Option<(usize, Admission)>,
    pub(crate) root_budgets: RootBudgets,
    pub(crate) on_incomplete: OnIncomplete,
    pub(crate) on_failure: OnFailure,
}

/// The budgets for other roots than inputs. A tick keeps those of the call that began it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RootBudgets {
    pub timers: Option<(u32, Admission)>,
    pub each_tick: Option<(u32, Admission)>,
}

impl TickOptions {
    /// No budgets; a failure is returned.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops after about this long. The clock changes no result, and a tick without tracing or
    /// threads reads it only with this option.
    ///
    /// At most 16 calls begin after the time is up, however slow they turn out to be. One call of a rule and a step's
    /// write are never split. Reading the clock so often slows the cheapest rules, which a
    /// [`work_budget`](Self::work_budget) does not.
    pub fn time_budget(self, time: Duration) -> Self {
        Self { time_budget: Some(time), ..self }
    }

    /// Stops after this much work, at the same point on every machine. A unit is one call of a rule,
    /// or one fact that is checked or grouped. At least one is always done.
    pub fn work_budget(self, work: u64) -> Self {
        Self { work_budget: Some(work), ..self }
    }

    /// Admits about this many inputs to the tick, and lets the others wait.
    ///
    /// A *unit* is one entity's inputs from between two calls of `tick`. The oldest unit is always admitted, so nothing
    /// starves. Others follow in the given order, each after its entity's earlier ones, until the next one does not
    /// fit. `Destroy` and overwrites never wait, and are not counted.
    ///
    /// If the tick has been rolled back, a smaller budget than it had makes it smaller.
    pub fn input_budget(self, inputs: usize, order: Admission) -> Self {
        Self { input_budget: Some((inputs, order)), ..self }
    }

    /// Fires about this many of the timers that are due, and lets the others wait.
    ///
    /// A *unit* is one entity's timers that are due in one tick. The unit that has been due longest always fires, so
    /// nothing starves. Others follow in the given order until the next one does not fit. An entity gets one unit a tick,
    /// its oldest, so timers of different ticks never collapse or conflict.
    ///
    /// A timer that waits is still pending, and can be cancelled. A tick keeps the budget of the call that began it.
    pub fn timer_budget(mut self, timers: usize, order: Admission) -> Self {
        self.root_budgets.timers = Some((timers.try_into().unwrap_or(u32::MAX), order));
        self
    }

    /// Makes the `each_tick` and `also_when_missing` calls of about this many entities. The others wait for a later
    /// tick, and the calls that they miss are not made up for.
    ///
    /// Up to about half of the budget goes round all the awake entities in turns, so nothing starves. The rest goes to
    /// those that come first in the given order. An entity has all its calls or none, and
    /// [`Entity::GLOBAL`](crate::Entity::GLOBAL) never waits. A tick keeps the budget of the call that began it.
    pub fn each_tick_budget(mut self, entities: usize, order: Admission) -> Self {
        self.root_budgets.each_tick = Some((entities.try_into().unwrap_or(u32::MAX), order));
        self
    }

    /// What to do when the time or work budget runs out.
    pub fn on_incomplete(self, on_incomplete: OnIncomplete) -> Self {
        Self { on_incomplete, ..self }
    }

    /// What to do when the tick fails.
    pub fn on_failure(self, on_failure: OnFailure) -> Self {
        Self { on_failure, ..self }
    }
}

/// The order in which a budget admits inputs, timers or entities. Among equals the oldest goes first, and entities take turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Admission {
    /// In the order of arrival.
    #[default]
    Fifo,
    /// By the highest `#[priority]` field in the unit.
    PriorityFirst,
    /// By the score in the entity's [`Relevance`](crate::Relevance). Dormant entities come last.
    RelevantFirst,
    /// Visible entities, then the others, each as under `RelevantFirst`.
    VisibleFirst,
}

impl Admission {
    /// A recording has the position here.
    #[cfg(feature = "serde")]
    pub(crate) const ALL: [Self; 4] = [Self::Fifo, Self::PriorityFirst, Self::RelevantFirst, Self::VisibleFirst];

    /// The highest goes first.
    pub(crate) fn rank(self, relevance: Relevance, priority: i128) -> i128 {
        match (self, relevance) {
            (Self::Fifo, _) => 0,
            (Self::PriorityFirst, _) => priority,
            (_, Relevance::Dormant) => -1,
            (Self::VisibleFirst, Relevance::Visible(score)) => 1 << u16::BITS | i128::from(score),
            (_, Relevance::Visible(score) | Relevance::Hidden(score)) => score.into(),
        }
    }
}

/// What happens to a tick whose time or work budget runs out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnIncomplete {
    /// It is suspended, and the next call resumes it.
    #[default]
    Suspend,
    /// It is rolled back and keeps its inputs. The next call starts it again.
    RollBack,
    /// Likewise, and the call returns [`Cause::OutOfBudget`](crate::Cause::OutOfBudget).
    Error,
}

/// What happens when a tick fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnFailure {
    /// The call returns one error for all the faults, and the next call commits the tick without what was blamed.
    #[default]
    Return,
    /// The call commits the tick without what was blamed, and the report lists an error for each fault.
    ///
    /// It blames the same roots as [`Return`](Self::Return).
    Isolate,
}
