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

/// The budgets for roots other than inputs. A tick keeps the budgets of the call that began it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RootBudgets {
    pub timers: Option<(u32, Admission)>,
    pub each_tick: Option<(u32, Admission)>,
}

impl TickOptions {
    /// Options with no budgets, under which a failure is returned as an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops the tick after about this long, and [by default](Self::on_incomplete) suspends it. Where it stops changes
    /// no result. Without this option, tracing or threads, a tick never reads the clock.
    ///
    /// At most 16 calls of rules begin after the time is up. The engine never interrupts a call, or the writing of a
    /// step's outputs. Reading the clock that often slows the cheapest rules down. A [`work_budget`](Self::work_budget)
    /// has no such cost.
    ///
    /// A call that resumes a tick first redoes its writes, and then has at least half of `time` for new work.
    pub fn time_budget(self, time: Duration) -> Self {
        Self { time_budget: Some(time), ..self }
    }

    /// Stops the tick after this many units of work, and [by default](Self::on_incomplete) suspends it. It stops at the
    /// same point on every machine.
    ///
    /// A unit is one call of a rule, or one fact or entity that the engine checks or groups. Each call of `tick_with`
    /// does at least one.
    pub fn work_budget(self, work: u64) -> Self {
        Self { work_budget: Some(work), ..self }
    }

    /// Admits about this many inputs to the tick, and lets the others wait.
    ///
    /// The inputs that one entity got between two calls of `tick` form a group, which is never split. The oldest group
    /// is always admitted, so nothing waits for ever. Others follow in the given `order` until the next one does not
    /// fit, but never before an older group of the same entity. `Destroy` and overwrites never wait, and are not
    /// counted.
    ///
    /// After a tick has been rolled back, a smaller budget in the next call takes some of its inputs out again.
    pub fn input_budget(self, inputs: usize, order: Admission) -> Self {
        Self { input_budget: Some((inputs, order)), ..self }
    }

    /// Fires about this many of the timers that are due, and lets the others wait.
    ///
    /// One entity's timers that are due in the same tick form a group, which is never split. The group that has been
    /// due longest always fires, so nothing waits for ever. Others follow in the given `order` until the next one does
    /// not fit. In a tick, only an entity's oldest group can fire, so timers of different ticks never collapse or
    /// conflict.
    ///
    /// A timer that waits is still pending, and can be cancelled. A tick that takes several calls of `tick_with` keeps
    /// the budget of the first.
    pub fn timer_budget(mut self, timers: usize, order: Admission) -> Self {
        self.root_budgets.timers = Some((timers.try_into().unwrap_or(u32::MAX), order));
        self
    }

    /// Limits the `each_tick` and `also_when_missing` calls of a tick to about this many entities. The others wait for
    /// a later tick, and the calls that they miss are not made up for.
    ///
    /// All entities that are not dormant take turns at up to about half of the budget, so none waits for ever. The rest
    /// of the budget goes to the entities that come first in the given `order`. An entity gets all its calls or none,
    /// and [`Entity::GLOBAL`](crate::Entity::GLOBAL) never waits. A tick that takes several calls of `tick_with` keeps
    /// the budget of the first.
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

/// The order in which a budget admits inputs, timers or entities. Where it ranks two alike, the older input or timer
/// goes first, and entities take turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Admission {
    /// In the order of arrival.
    #[default]
    Fifo,
    /// Highest `#[priority]` field first. A group of facts that is admitted together has the highest priority among
    /// them.
    PriorityFirst,
    /// By the score in the entity's [`Relevance`](crate::Relevance). Dormant entities come last.
    RelevantFirst,
    /// Visible entities, then the others, each as under `RelevantFirst`.
    VisibleFirst,
}

impl Admission {
    /// A recording stores an order as its position in this list.
    #[cfg(feature = "serde")]
    pub(crate) const ALL: [Self; 4] = [Self::Fifo, Self::PriorityFirst, Self::RelevantFirst, Self::VisibleFirst];

    /// The sort key under this order. The highest rank is admitted first.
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
    /// It is rolled back as under [`RollBack`](Self::RollBack), and the call returns
    /// [`Cause::OutOfBudget`](crate::Cause::OutOfBudget).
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
    /// It blames the same things as [`Return`](Self::Return). A fault that blames nothing is still returned as an
    /// error, such as a derived rule that panics over a changed resource.
    Isolate,
}
