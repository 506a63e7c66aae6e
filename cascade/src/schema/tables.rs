//! The rows of a schema's tables.

use std::ops::Range;

use super::{Data, Destroy, Policy, Rule, RuleKind, Site, TypeInfo, Usage};
use crate::base::NONE;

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

/// A fact or a rule, at its place in the schedule.
#[derive(Clone, Copy)]
pub(crate) struct Scheduled {
    pub node: Node,
    /// If it is in a plain recursion, the places that repeat with it until they wake each other no more.
    pub rounds: Span,
    /// If it is in an `again` cycle, the places that repeat with it in each pass. They enclose any rounds.
    pub passes: Span,
}

impl Scheduled {
    pub const UNSET: Self = Self { node: Node::Fact(0), rounds: Span::EMPTY, passes: Span::EMPTY };

    pub fn is_in_cycle(&self) -> bool {
        !self.rounds.is_empty() || !self.passes.is_empty()
    }
}

/// A node of the rule graph, by its number.
#[derive(Clone, Copy)]
pub(crate) enum Node {
    Fact(u32),
    Rule(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct LinkedRule {
    pub rule: &'static Rule,
    pub kind: RuleKind,
    /// The conditions' ports, then the signature's.
    pub ports: Span,
    /// Its place in the schedule.
    pub place: u32,
    /// The most rules on a path up to and including this one, counting a cycle as one.
    pub depth: u32,
    /// For a committer, its output and that output's policy.
    pub output: u32,
    pub policy: Policy,
}

impl LinkedRule {
    pub const UNSET: Self = {
        const RULE: &Rule = &Rule::new(Site::new("", "", 0, 0), RuleKind::Reducer, &[], &[], false, &());
        Self { rule: RULE, kind: RULE.kind, ports: Span::EMPTY, place: 0, depth: 0, output: NONE, policy: Policy::Fold }
    };
}

/// One use of a type, a resource or an `Rng` by a rule.
#[derive(Clone, Copy)]
pub(crate) struct Port {
    pub usage: Usage,
    /// The type's number. For a resource, the position of this use among all uses of resources.
    pub index: u32,
    /// In a committer, the fact's rank in `affected_by`.
    pub rank: i32,
}

impl Port {
    pub const UNSET: Self = Self { usage: Usage::Trigger, index: 0, rank: 0 };
}

#[derive(Clone, Copy)]
pub(crate) struct LinkedType {
    pub info: &'static TypeInfo,
    /// For a fact, its place in the schedule.
    pub place: u32,
    /// For an output, its committer, or the first of them.
    pub committer: u32,
    /// For a fact, whether an `again` lists it.
    pub again: bool,
}

impl LinkedType {
    pub const UNSET: Self = Self { info: Destroy::INFO, place: 0, committer: NONE, again: false };
}
