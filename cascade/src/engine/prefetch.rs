//! Starts to load what rules will need, so that the cache misses overlap.

use super::{Rule, Schedule, TickState};
use crate::{
    facts::{Calls, FactStore},
    schema::RuleKind,
    storage::prefetch,
    world::World,
};

/// For fewer calls, prefetching costs more than it saves.
pub(super) const MANY_CALLS: u32 = 32;

/// A step that begins with this many types of fact will find little of their data in the cache.
pub(super) const MANY_TYPES: usize = 16;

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
    let (is_in_place, lent) = (state.lender.is_in_place, state.lender.table(rule.writes));
    for table in tables.chain(lent.as_deref().filter(|_| is_in_place)).filter(|table| table.is_large()) {
        table.prefetch(slots.clone());
    }
}

/// For the first rows of each waiting fact, prefetches what closing them and calling their first reader will look up.
#[inline(never)]
pub(super) fn waiting_facts(facts: &FactStore, world: &World, schedule: &Schedule) {
    let generations = world.entities.generations_from(0).as_ptr();
    for &fact in &facts.waiting {
        prefetch(facts.column(fact));
        prefetch(&facts.types[fact as usize]);
        let slots = facts.lists.get(fact).heads().take(MANY_CALLS as usize).iter().map(|stamp| stamp.entity.slot());
        slots.clone().for_each(|slot| prefetch(generations.wrapping_add(slot as usize)));
        if let Some(store) = world.stores.get(schedule.first_needed_by(fact) as usize) {
            store.table.prefetch(slots);
        }
    }
}
