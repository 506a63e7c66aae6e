//! The limits that turn a runaway into an error.

use std::fmt;

/// Limits on the size of a tick and of the world, which turn a runaway into an error. A tick that exceeds a limit
/// fails. A call of the host that would exceed one is [refused](crate::Refusal::Guardrail).
///
/// The defaults are far above what a game needs, and stop a runaway within a few seconds.
///
/// ```
/// # use cascade::{Guardrails, prelude::*};
/// # #[cascade::schema()] struct Game;
/// let guardrails = Guardrails { facts_per_entity: 2_000, ..Guardrails::strict() };
/// let sim = Simulation::builder(Game).guardrails(guardrails).build()?;
/// # Ok::<(), cascade::BuildError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guardrails {
    /// Facts in a tick, duplicates included. An event, a timer or a spawn counts as one too.
    pub facts: u32,
    /// Bytes in a tick of the facts, events, timers and spawned outputs that are larger than 32 bytes or own memory.
    /// The memory that a value owns is estimated.
    pub bytes: u32,
    /// Accepted facts on one entity in a step.
    pub facts_per_entity: u32,
    /// Accepted facts of one type on one entity in a step.
    pub facts_per_type_and_entity: u32,
    /// Calls of reducers, modifiers and vetoes in a tick.
    pub reducer_calls: u32,
    /// Calls of joins and batches in a tick.
    pub join_calls: u32,
    /// The length of a chain of rules within a step, in which each rule's fact triggers the next rule.
    pub depth: u32,
    /// Passes of one `again` cycle in a step.
    pub passes: u32,
    /// Steps in a tick.
    pub steps: u32,
    /// Living entities.
    pub entities: u32,
    /// Inputs that wait for a tick. When there are this many, `emit` and `overwrite` are refused.
    pub queued_inputs: u32,
    /// Pending timers.
    pub timers: u32,
}

impl Guardrails {
    /// The highest limit that a guardrail may have. Only `bytes` may be higher.
    pub const MAX: u32 = 1 << 29;

    /// Tight limits, for finding mistakes early in a small game or a test.
    pub const fn strict() -> Self {
        Self {
            facts: 50_000,
            bytes: 16 << 20,
            facts_per_entity: 512,
            facts_per_type_and_entity: 64,
            reducer_calls: 100_000,
            join_calls: 50_000,
            depth: 32,
            passes: 64,
            steps: 256,
            ..Self::DEFAULT
        }
    }

    const DEFAULT: Self = Self {
        facts: 10 << 20,
        bytes: 384 << 20,
        facts_per_entity: 1 << 20,
        facts_per_type_and_entity: 1 << 20,
        reducer_calls: 100_000_000,
        join_calls: 50_000_000,
        depth: 1 << 18,
        passes: 4_096,
        steps: 1 << 17,
        entities: 1 << 24,
        queued_inputs: 1 << 24,
        timers: 1 << 24,
    };

    /// The limit of one guardrail.
    pub fn limit(&self, guardrail: Guardrail) -> u32 {
        match guardrail {
            Guardrail::Facts => self.facts,
            Guardrail::Bytes => self.bytes,
            Guardrail::FactsPerEntity => self.facts_per_entity,
            Guardrail::FactsPerTypeAndEntity => self.facts_per_type_and_entity,
            Guardrail::ReducerCalls => self.reducer_calls,
            Guardrail::JoinCalls => self.join_calls,
            Guardrail::Depth => self.depth,
            Guardrail::Passes => self.passes,
            Guardrail::Steps => self.steps,
            Guardrail::Entities => self.entities,
            Guardrail::QueuedInputs => self.queued_inputs,
            Guardrail::Timers => self.timers,
        }
    }

    /// A guardrail whose limit is 0 or too high.
    pub(crate) fn out_of_range(&self) -> Option<Guardrail> {
        use Guardrail::*;
        [
            Facts,
            Bytes,
            FactsPerEntity,
            FactsPerTypeAndEntity,
            ReducerCalls,
            JoinCalls,
            Depth,
            Passes,
            Steps,
            Entities,
            QueuedInputs,
            Timers,
        ]
        .into_iter()
        .find(|&guardrail| !(1..=guardrail.highest_limit()).contains(&self.limit(guardrail)))
    }
}

impl Default for Guardrails {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Names one field of [`Guardrails`], in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is documented on its field")]
pub enum Guardrail {
    Facts,
    FactsPerEntity,
    FactsPerTypeAndEntity,
    ReducerCalls,
    JoinCalls,
    Depth,
    Passes,
    Steps,
    Entities,
    QueuedInputs,
    Timers,
    Bytes,
}

impl Guardrail {
    pub(crate) fn highest_limit(self) -> u32 {
        if self == Self::Bytes { u32::MAX } else { Guardrails::MAX }
    }
}

/// Prints the name of the field.
impl fmt::Display for Guardrail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Facts => "facts",
            Self::Bytes => "bytes",
            Self::FactsPerEntity => "facts_per_entity",
            Self::FactsPerTypeAndEntity => "facts_per_type_and_entity",
            Self::ReducerCalls => "reducer_calls",
            Self::JoinCalls => "join_calls",
            Self::Depth => "depth",
            Self::Passes => "passes",
            Self::Steps => "steps",
            Self::Entities => "entities",
            Self::QueuedInputs => "queued_inputs",
            Self::Timers => "timers",
        })
    }
}
