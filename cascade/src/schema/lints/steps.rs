//! Finds the rules that count on facts being in one step, when they can come in several.
//!
//! A fact counts as an input only if no rule could emit the first fact of its type.

use std::collections::BTreeSet;

use super::{Lint, name_of};
use crate::schema::{DESTROY, LinkedRule, Policy, RuleKind, Schema, Usage};

/// Steps that are this many commits after their start, or more, count as one. That ends the search in a loop.
const MOST_COMMITS: u8 = 4;

/// A step, identified by how the tick reaches it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    /// The fact that last came off a stack, if any has.
    start: Option<u32>,
    commits: u8,
}

const FIRST: Step = Step { start: None, commits: 0 };

type Steps = BTreeSet<Step>;

pub(super) fn find(schema: &Schema) -> Vec<Lint> {
    let arrivals = Arrivals::new(schema);
    let checks = [Arrivals::check_reads, Arrivals::check_policy, Arrivals::check_missing];
    schema.rules.iter().flat_map(|rule| checks.map(|check| check(&arrivals, rule))).flatten().collect()
}

struct Arrivals<'a> {
    schema: &'a Schema,
    /// Indexed by fact: the steps in which that fact can come.
    steps: Vec<Steps>,
}

impl<'a> Arrivals<'a> {
    fn new(schema: &'a Schema) -> Self {
        let mut arrivals = Self { schema, steps: vec![Steps::new(); schema.fact_count] };
        let mut is_emitted = vec![false; schema.fact_count];
        for rule in schema.rules.iter() {
            arrivals.results(rule).for_each(|(_, fact)| is_emitted[fact as usize] = true);
        }
        for (steps, is_emitted) in arrivals.steps.iter_mut().zip(is_emitted) {
            steps.extend((!is_emitted).then_some(FIRST));
        }
        // A trigger that has no steps after spreading is in a loop that only an input can start, so it counts as one.
        loop {
            while schema.scheduled_rules().fold(false, |has_grown, rule| arrivals.spread(rule) | has_grown) {}
            let mut triggers = schema.scheduled_rules().flat_map(|rule| schema.facts_that_wake(rule));
            let Some(input) = triggers.find(|&fact| arrivals.steps[fact as usize].is_empty()) else { return arrivals };
            arrivals.steps[input as usize].insert(FIRST);
        }
    }

    /// The facts that a rule adds, among them the change of its output.
    fn results(&self, rule: &'a LinkedRule) -> impl Iterator<Item = (Usage, u32)> + use<'a> {
        let ports = self.schema.ports_of(rule).iter();
        let facts = ports.filter(|port| port.usage.emits() || matches!(port.usage, Usage::Then | Usage::Later));
        let change = rule.kind.is_committer().then(|| self.schema.change_of(rule.output)).flatten();
        facts.map(|port| (port.usage, port.index)).chain(change.map(|fact| (Usage::Commit, fact)))
    }

    /// Adds the steps in which the results of `rule` can come. Returns whether any is new.
    fn spread(&mut self, rule: &'a LinkedRule) -> bool {
        let mut ours = self.of(self.schema.facts_that_wake(rule));
        let has_root_calls = matches!(rule.kind, RuleKind::EachTick { .. }) || self.missing(rule).is_some();
        ours.extend(has_root_calls.then_some(FIRST));
        let mut has_grown = false;
        for (usage, fact) in self.results(rule) {
            for &step in &ours {
                has_grown |= self.steps[fact as usize].insert(match usage {
                    Usage::Then => Step { start: Some(fact), commits: 0 },
                    Usage::Later => FIRST,
                    _ if rule.kind.is_committer() => Step { commits: MOST_COMMITS.min(step.commits + 1), ..step },
                    _ => step,
                });
            }
        }
        has_grown
    }

    fn of(&self, facts: impl IntoIterator<Item = u32>) -> Steps {
        facts.into_iter().flat_map(|fact| &self.steps[fact as usize]).copied().collect()
    }

    fn missing(&self, rule: &LinkedRule) -> Option<u32> {
        self.schema.ports_of(rule).iter().find(|port| port.usage == Usage::Missing).map(|port| port.index)
    }

    /// Finds a fact that `rule` reads, and that can come in other steps than the fact that makes `rule` run. Coming in
    /// only some of that fact's steps is fine, unless it comes only in the first step.
    fn check_reads(&self, rule: &LinkedRule) -> Option<Lint> {
        let mut terms = self.schema.ports_of(rule).chunk_by(|_, next| next.usage == Usage::OrJoined);
        let (cause, ours) = match rule.kind {
            RuleKind::Committer | RuleKind::EachTick { .. } | RuleKind::Derived | RuleKind::Invariant => return None,
            _ => terms.next().map(|term| (term, self.of(term.iter().map(|port| port.index))))?,
        };
        // A dead entity gets no facts in later steps, and a change is read for its previous value.
        let is_exempt = |fact: u32| {
            fact == DESTROY
                || cause.iter().any(|port| port.index == fact)
                || self.schema.facts()[fact as usize].info.is_change()
        };
        let read = terms.filter(|term| term[0].usage.is_closed_read() && !is_exempt(term[0].index)).find(|term| {
            let theirs = self.of(term.iter().map(|port| port.index));
            !ours.is_subset(&theirs) && (theirs == Steps::from([FIRST]) || !theirs.is_subset(&ours))
        })?;
        let facts = [cause, read].map(|term| name_of(self.schema, term[0].index));
        Some(Lint::ReadAcrossSteps { rule: rule.rule.site, facts })
    }

    /// Finds a policy whose facts can come in several steps. `latest` is fine if they all come off stacks, since they
    /// are then in the order that it wants.
    fn check_policy(&self, rule: &LinkedRule) -> Option<Lint> {
        let output = self.schema.outputs().get(rule.output as usize)?;
        let steps = self.of(self.schema.facts_that_wake(rule));
        let is_split = match rule.policy {
            Policy::Priority => steps.len() > 1 || steps.iter().any(|step| step.start.is_some()),
            Policy::Latest => steps.len() > 1 && steps.iter().any(|step| step.start.is_none()),
            Policy::Fold | Policy::Marker => false,
        };
        is_split.then(|| Lint::PolicyAcrossSteps { output: output.info.name.to_string(), rule: rule.rule.site })
    }

    fn check_missing(&self, rule: &LinkedRule) -> Option<Lint> {
        let fact = self.missing(rule).filter(|&fact| self.steps[fact as usize].iter().any(|&step| step != FIRST))?;
        Some(Lint::MissingAcrossSteps { fact: name_of(self.schema, fact), rule: rule.rule.site })
    }
}
