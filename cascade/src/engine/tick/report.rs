//! What a tick did.

use super::Driver;
use crate::{TickError, schema::RuleKind};

/// What a tick did. A suspended tick's counts are those so far, and a failed try counts for nothing.
#[derive(Debug)]
#[non_exhaustive]
pub struct TickReport {
    /// The tick's number.
    pub tick: u64,
    /// Whether it committed.
    pub status: TickStatus,
    /// Facts that rules could read, inputs included.
    pub accepted: u64,
    /// Facts that collapsed into an equal one.
    pub duplicates: u64,
    /// Facts for dead entities, inputs for entities that the host destroyed, and `Destroy` on
    /// [`Entity::GLOBAL`](crate::Entity::GLOBAL).
    pub rejected: u64,
    /// Facts that a veto dropped.
    pub vetoed: u64,
    /// Calls of rules, committers and invariants included.
    pub calls: u64,
    /// Entities for which a committer did not run, because they lack an output that it takes as `&S`.
    pub skipped: u64,
    /// The most passes that an `again` cycle took, and otherwise 1.
    pub passes: u32,
    /// Mutations published.
    pub mutations: u64,
    /// Inputs that still wait, for an input budget or because they came after the tick began.
    pub backlog: usize,
    /// What [`OnFailure::Isolate`](crate::OnFailure::Isolate) has left out since the last report.
    pub failures: Vec<TickError>,
}

impl TickReport {
    /// Of a tick that has committed nothing.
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

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    /// Facts that were duplicates or rejected when they closed, and those that were accepted then.
    pub dropped: u32,
    pub accepted: u32,
    pub rejected: u32,
    pub vetoed: u32,
    pub reducer_calls: u32,
    pub join_calls: u32,
    committer_calls: u64,
    skipped: u64,
}

impl Counts {
    #[inline]
    pub fn add_calls(&mut self, kind: RuleKind, calls: u32, skipped: u32) {
        match kind {
            RuleKind::Committer => {
                self.committer_calls += u64::from(calls);
                self.skipped += u64::from(skipped);
            }
            RuleKind::Invariant => self.committer_calls += u64::from(calls),
            RuleKind::Join { .. } | RuleKind::Batch { .. } => self.join_calls += calls,
            _ => self.reducer_calls += calls,
        }
    }
}

impl Driver {
    /// The report of the running tick, with nothing published, waiting or isolated.
    #[inline]
    pub fn report(&self, tick: u64, status: TickStatus) -> TickReport {
        let counts = &self.counts;
        TickReport {
            status,
            accepted: (counts.accepted - counts.vetoed).into(),
            // A close that is under way has counted its rejections and nothing else.
            duplicates: counts.dropped.saturating_sub(counts.rejected).into(),
            rejected: counts.rejected.into(),
            vetoed: counts.vetoed.into(),
            calls: u64::from(counts.reducer_calls) + u64::from(counts.join_calls) + counts.committer_calls,
            skipped: counts.skipped,
            passes: self.passes.most,
            ..TickReport::idle(tick)
        }
    }
}
