//! The rows of a schema's tables.

use std::ops::Range;

use crate::{
    base::NONE,
    param::Context,
    schema::{Data, Destroy, Policy, Rule, RuleKind, Site, TypeInfo, Usage},
};

/// A range in one of the tables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const EMPTY: Self = Self { start: 0, end: 0 };

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// One entry of the schedule. A tick runs the woken steps in order.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub task: Task,
    /// The steps that repeat with this one until they wake each other no more, if it is in a plain
    /// recursion.
    pub rounds: Span,
    /// Likewise, around any rounds, if it is in an `again` cycle.
    pub passes: Span,
    /// Whether it has either.
    pub is_in_cycle: bool,
}

impl Step {
    pub const UNSET: Self = Self { task: Task::Close(0), rounds: Span::EMPTY, passes: Span::EMPTY, is_in_cycle: false };
}

#[derive(Clone, Copy)]
pub(crate) enum Task {
    /// Takes in what was emitted of this fact, and wakes its readers.
    Close(u32),
    /// Runs this rule.
    Run(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct LinkedRule {
    pub rule: &'static Rule,
    // Copied from `rule`, to spare a cache miss.
    pub run: fn(&Context<'_>),
    pub kind: RuleKind,
    /// The conditions' ports, then the signature's.
    pub ports: Span,
    /// How many of the ports are conditions, and how many come before the first that writes.
    pub conditions: u16,
    pub first_write: u16,
    /// If it is direct, a bit for each port that is a fact parameter, and whether any is a `Facts<F>`.
    pub fact_params: u32,
    pub takes_all: bool,
    /// For a join or batch, the facts that must all be present in the tick.
    pub mask: Span,
    pub step: u32,
    pub window: Window,
    /// Whether it has a closed read.
    pub reads: bool,
    /// Whether it takes an `Rng`.
    pub draws: bool,
    /// Whether it is a reducer or a committer that may need nothing but the rows of its facts.
    pub is_direct: bool,
    /// Whether a call returns at most one fact.
    pub is_exclusive: bool,
    /// For a committer, its output's.
    pub policy: Policy,
}

impl LinkedRule {
    pub const UNSET: Self = {
        const RULE: &Rule = &Rule {
            site: Site::new("", "", 0, 0),
            kind: RuleKind::Reducer,
            conditions: &[],
            signature: &[],
            run: |_| {},
        };
        let (ports, mask) = (Span::EMPTY, Span::EMPTY);
        Self {
            rule: RULE,
            run: RULE.run,
            kind: RULE.kind,
            ports,
            conditions: 0,
            first_write: 0,
            fact_params: 0,
            takes_all: false,
            mask,
            step: 0,
            window: Window::Tick,
            reads: false,
            draws: false,
            is_direct: false,
            is_exclusive: false,
            policy: Policy::Fold,
        }
    };
}

/// Which of its facts are new each time a rule runs.
#[derive(Clone, Copy)]
pub(crate) enum Window {
    Round,
    Pass,
    Tick,
}

/// One use of a type, a resource or an `Rng` by a rule.
#[derive(Clone, Copy)]
pub(crate) struct Port {
    pub usage: Usage,
    /// The number of the type, or of the use among all uses of resources.
    pub index: u32,
    /// In a committer, the fact's rank in `affected_by`.
    pub rank: i32,
    /// Whether this is the only use that emits the fact, and its rule runs once a tick.
    pub is_only_source: bool,
}

impl Port {
    pub const UNSET: Self = Self { usage: Usage::Trigger, index: 0, rank: 0, is_only_source: false };
}

#[derive(Clone, Copy)]
pub(crate) struct LinkedType {
    pub info: &'static TypeInfo,
    /// For a fact, the step that closes it.
    pub step: u32,
    /// For a fact, its part of the dispatch map.
    pub wakes: Span,
    /// For an output, its committer.
    pub committer: u32,
    /// Whether a fact can close more than once a tick.
    pub in_cycle: bool,
    /// Whether a rule always needs a fact by entity.
    pub is_looked_up: bool,
    /// How many ports emit a fact.
    pub sources: u32,
    /// Whether an `again` lists a fact.
    pub again: bool,
}

impl LinkedType {
    pub const UNSET: Self = Self {
        info: Destroy::INFO,
        step: 0,
        wakes: Span::EMPTY,
        committer: NONE,
        in_cycle: false,
        is_looked_up: false,
        sources: 0,
        again: false,
    };
}

/// One non-empty word of a set of facts. A whole set for each rule would be rules x facts bits.
#[derive(Clone, Copy)]
pub(crate) struct Mask {
    pub word: u32,
    pub bits: u64,
}

impl Mask {
    pub const EMPTY: Self = Self { word: 0, bits: 0 };
}
