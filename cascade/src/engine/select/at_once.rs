//! Finds out whether a task's calls are just the rows of one fact, as in most small steps.

use crate::{
    engine::{Rule, schedule::Selection},
    facts::{FactStore, UNGROUPED},
    schema::{DESTROY, RuleKind, Usage},
};

/// The rule and the fact, if the task whose rules start `rules` has a call for each row and needs nothing looked up.
#[inline(always)]
pub(in crate::engine) fn rows_at_once<'a>(facts: &FactStore, rules: &'a [Rule]) -> Option<(&'a Rule, u32)> {
    let rule = &rules[0];
    match rule.selection {
        Selection::Rows => Some((rule, rule.source)),
        Selection::RowsIfDistinct => {
            (facts.column(rule.source).is_distinct && facts.column(DESTROY).len() == 0).then_some((rule, rule.source))
        }
        Selection::RowsIfAlone => sole_source(facts, rules),
        Selection::General => None,
    }
}

#[inline(never)]
fn sole_source<'a>(facts: &FactStore, rules: &'a [Rule]) -> Option<(&'a Rule, u32)> {
    let (mut found, siblings) = (None, rules[0].needs.siblings);
    for rule in &rules[..siblings] {
        for &fact in &rule.needs.sources {
            let len = facts.column(fact).len();
            let has_calls = len > 0 && (siblings == 1 || (0..len).any(|row| rule.takes(facts, row)));
            if has_calls && found.replace((rule, fact)).is_some() {
                return None;
            }
        }
    }
    let (rule, fact) = found?;
    let (needs, column) = (&*rule.needs, facts.column(fact));
    let rows_are_calls = match needs.kind {
        RuleKind::CommitterOn => column.is_distinct || column.is_sorted,
        _ if rule.has_trigger => true,
        _ => {
            column.is_distinct && (column.len() <= UNGROUPED || needs.reads.iter().all(|read| read.usage != Usage::All))
        }
    };
    (rows_are_calls && needs.blockers.iter().all(|&fact| facts.column(fact).len() == 0)).then_some((rule, fact))
}
