//! Finds out whether a rule's calls are just the rows of one fact, as in most small steps.

use crate::{
    engine::{Rule, schedule::Selection},
    facts::{FactStore, UNGROUPED},
    schema::{DESTROY, RuleKind, Usage},
};

/// The fact whose rows are exactly the calls of `rule`, if there is one and nothing needs to be looked up.
#[inline(always)]
pub(in crate::engine) fn rows_at_once(facts: &FactStore, rule: &Rule) -> Option<u32> {
    match rule.selection {
        Selection::Rows => Some(rule.source),
        Selection::RowsIfDistinct if facts.column(rule.source).is_distinct && facts.column(DESTROY).len() == 0 => {
            Some(rule.source)
        }
        Selection::RowsIfDistinct | Selection::RowsIfAlone => sole_source(facts, rule),
        Selection::General => None,
    }
}

#[inline(never)]
fn sole_source(facts: &FactStore, rule: &Rule) -> Option<u32> {
    let (needs, is_present) = (&*rule.needs, |&fact: &u32| facts.column(fact).len() > 0);
    let mut sources = needs.sources.iter().copied().filter(is_present);
    let fact = sources.next()?;
    let column = facts.column(fact);
    let rows_are_calls = match needs.kind {
        RuleKind::CommitterOn => column.is_distinct || column.is_sorted,
        _ if rule.has_trigger => true,
        _ => {
            column.is_distinct && (column.len() <= UNGROUPED || needs.reads.iter().all(|read| read.usage != Usage::All))
        }
    };
    (rows_are_calls && sources.next().is_none() && !needs.blockers.iter().any(is_present)).then_some(fact)
}
