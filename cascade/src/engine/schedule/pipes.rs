//! Finds the facts that can go straight from the rule that returns them to their only reader.

use std::num::NonZero;

use super::{Effect, Pipe, Rule, Selection};
use crate::{Schema, base::Numbers, schema::RuleKind};

/// `tasks` has each rule's task, by the rule's number.
pub(super) fn connect(schema: &Schema, rules: &mut [Rule], tasks: &[u32]) {
    // A waiting stack from an earlier version of the game may wait for any fact.
    if schema.waiting_output().is_some() {
        return;
    }
    let mut uses = vec![0; schema.fact_count];
    schema.ports.iter().filter(|port| port.usage.is_of_fact()).for_each(|port| uses[port.index as usize] += 1);
    let mut readers = vec![None; schema.fact_count];
    for (place, rule) in (0..).zip(&*rules).filter(|(_, rule)| takes_rows(rule)) {
        readers[rule.source as usize] = NonZero::new(place).map(|place| (place, tasks[rule.bound.number as usize]));
    }
    for rule in rules {
        if let [Effect::Returns { fact, .. }] = rule.effects[..]
            && let (2, Some((reader, task))) = (uses[fact as usize], readers[fact as usize])
            && let [between] = Numbers::pack(Vec::from_iter((tasks[rule.bound.number as usize] + 1..task).take(65)))[..]
        {
            rule.pipe = Some(Pipe { reader, task, between });
        }
    }
}

/// Whether the rule has one call for each row of its source, and looks at nothing else of that fact.
fn takes_rows(rule: &Rule) -> bool {
    matches!(rule.selection, Selection::Rows | Selection::RowsIfDistinct)
        && !matches!(rule.needs.kind, RuleKind::Modifier | RuleKind::Veto)
        && rule.later_siblings == 0
}
