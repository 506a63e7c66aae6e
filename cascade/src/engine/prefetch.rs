//! Starts to load what a rule will need, so that its cache misses overlap.

use super::{Rule, TickState};
use crate::{facts::Calls, schema::RuleKind, world::World};

/// For fewer calls, prefetching costs more than it saves.
pub(super) const MANY_CALLS: u32 = 32;

/// Prefetches the outputs of the subjects of `calls`. A rule's loop is too long for its cache misses to overlap much,
/// but the loop here is short.
#[inline(never)]
pub(super) fn outputs_of_calls(state: &mut TickState, world: &World, rule: &Rule, calls: &Calls) {
    // Not worthwhile: an `each_tick` rule's subjects come in order, and many facts on few entities seldom miss.
    if matches!(rule.needs.kind, RuleKind::EachTick { .. })
        || !rule.runs_once_an_entity(&state.facts) && rule.writes.is_some()
    {
        return;
    }
    let slots = calls.causes(&state.facts.lists).take(calls.len as usize).iter().map(|cause| cause.entity.slot());
    let written = rule.writes.map(|writes| writes.output).filter(|output| !rule.needs.holds.contains(output));
    let tables = rule.needs.holds.iter().chain(&written).map(|&output| &*world.stores[output as usize].table);
    let (lent, is_in_place) = state.lender.table(rule.writes);
    for table in tables.chain(lent.as_deref().filter(|_| is_in_place)).filter(|table| table.is_large()) {
        table.prefetch(slots.clone());
    }
}
