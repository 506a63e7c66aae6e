//! Which rules can run side by side.

use crate::{
    Schema,
    base::Bitset,
    schema::{DESTROY, LinkedRule, RuleKind, Task, Usage},
};

/// Rules are *peers* if they follow each other in the schedule, and none can change what another reads.
///
/// A fact closes between the rules that emit it and those that read it, so only a veto can change
/// what a rule reads without such a step in between.
pub(super) struct Peers {
    /// By step.
    ends: Vec<u32>,
}

impl Peers {
    pub fn new(schema: &Schema) -> Self {
        let (mut ends, mut vetoed) = (Vec::with_capacity(schema.steps.len()), Bitset::new(schema.fact_count));
        for (number, step) in schema.steps.iter().enumerate() {
            let rule = match step.task {
                Task::Run(rule) => Some(&schema.rules[rule as usize]),
                Task::Close(_) => None,
            };
            let follows_peer = schema.steps[..number].last().is_some_and(|last| {
                matches!(last.task, Task::Run(_)) && (last.rounds, last.passes) == (step.rounds, step.passes)
            });
            if !follows_peer || rule.is_none_or(|rule| reads_any(schema, rule, &vetoed)) {
                ends.resize(number, number as u32);
                vetoed.clear();
            }
            if let Some(veto) = rule.filter(|rule| rule.kind == RuleKind::Veto) {
                vetoed.insert(schema.ports_of(veto)[0].index);
            }
        }
        ends.resize(schema.steps.len(), schema.steps.len() as u32);
        Self { ends }
    }

    /// The first step after `step` that is no peer of it.
    pub fn end(&self, step: u32) -> u32 {
        self.ends[step as usize]
    }
}

fn reads_any(schema: &Schema, rule: &LinkedRule, facts: &Bitset) -> bool {
    let mut reads =
        schema.ports_of(rule).iter().filter(|port| port.usage == Usage::Trigger || port.usage.is_closed_read());
    reads.any(|port| facts.contains(port.index)) || (rule.kind == RuleKind::Committer && facts.contains(DESTROY as u32))
}
