//! What a tick did.

use super::{TickState, schedule::Counter};
use crate::TickError;

/// What a tick did. For a suspended tick, the counts are those so far. Runs of the tick that failed are not counted.
#[derive(Debug)]
#[non_exhaustive]
pub struct TickReport {
    /// The tick's number.
    pub tick: u64,
    /// Whether it committed.
    pub status: TickStatus,
    /// Facts that rules could read, inputs included. A change that wakes an `on_change` rule is no fact.
    pub accepted: u64,
    /// Facts that collapsed into an equal one.
    pub duplicates: u64,
    /// Facts and overwrites for dead entities, inputs for entities that the host destroyed, and `Destroy` on
    /// [`Entity::GLOBAL`](crate::Entity::GLOBAL).
    pub rejected: u64,
    /// Facts that a veto or a modifier dropped.
    pub vetoed: u64,
    /// Calls of rules, committers and invariants included.
    pub calls: u64,
    /// Calls of committers that were not made, because the entity lacks an output taken as `&S` or `&mut S`.
    pub skipped: u64,
    /// How many steps it took.
    pub steps: u32,
    /// The most passes that an `again` cycle took, and otherwise 1.
    pub passes: u32,
    /// Mutations published.
    pub mutations: u64,
    /// Inputs that still wait, because an input budget delayed them or they came after the tick began.
    pub backlog: usize,
    /// The errors that [`OnFailure::Isolate`](crate::OnFailure::Isolate) has caught since the last report, one for each
    /// fault.
    pub failures: Vec<TickError>,
}

impl TickReport {
    /// The counts of a try.
    #[inline]
    pub(super) fn of(TickState { facts, counts, step, outbox, .. }: &TickState, passes: u32) -> Self {
        Self {
            accepted: (facts.counts.accepted - facts.counts.vetoed - facts.counts.changes).into(),
            duplicates: facts.counts.duplicates.into(),
            rejected: facts.counts.rejected.into(),
            vetoed: facts.counts.vetoed.into(),
            calls: counts.total(),
            skipped: counts.skipped[Counter::Committer as usize] - outbox.unmatched.get(),
            steps: step + 1,
            passes,
            ..Self::idle(0)
        }
    }

    /// The report of a tick that has committed without doing any work.
    #[inline]
    pub(crate) fn idle(tick: u64) -> Self {
        Self {
            tick,
            status: TickStatus::Committed,
            accepted: 0,
            duplicates: 0,
            rejected: 0,
            vetoed: 0,
            calls: 0,
            skipped: 0,
            steps: 1,
            passes: 1,
            mutations: 0,
            backlog: 0,
            failures: Vec::new(),
        }
    }
}

/// How a call of `tick` ended, if not with an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TickStatus {
    /// The outputs are written and the mutations published.
    Committed,
    /// The budget ran out. Nothing is visible yet, and the next call resumes the tick.
    Suspended,
    /// The budget ran out. Nothing has changed, and the next call starts the tick again.
    RolledBack,
}
