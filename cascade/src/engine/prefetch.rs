//! Starts to load what rules will need, so that the cache misses overlap.

use std::iter;

use super::{Rule, Schedule, TickState};
use crate::{
    facts::{Calls, FactStore},
    schema::RuleKind,
    storage::prefetch,
    world::World,
};

/// For fewer calls, prefetching costs more than it saves.
pub(super) const MANY_CALLS: u32 = 32;

/// A step that begins with this many types of fact will find few of their rules in the cache.
pub(super) const MANY_TYPES: usize = 16;

/// About how many cache lines the code of a small rule takes.
const LINES_OF_A_LOOP: usize = 5;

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

/// Prefetches what the first reader of each waiting fact needs, and the rules that it pipes its facts to.
#[inline(never)]
pub(super) fn first_readers(facts: &FactStore, world: &World, schedule: &Schedule) {
    for (fact, first) in facts.waiting.iter().filter_map(|&fact| Some((fact, schedule.first_reader(fact)?))) {
        let slots = facts.lists.get(fact).heads().take(MANY_CALLS as usize).iter().map(|stamp| stamp.entity.slot());
        let generations = world.entities.generations_from(0).as_ptr();
        slots.clone().for_each(|slot| prefetch(generations.wrapping_add(slot as usize)));
        if let Some(store) = world.stores.get(first.needed[0] as usize) {
            store.table.prefetch(slots);
        }
        prefetch(facts.column(fact));
        prefetch(&facts.types[fact as usize]);
        for rule in iter::successors(Some(first), |rule| Some(&schedule.rules[rule.pipe?.reader as usize])) {
            prefetch(facts.lists.get(rule.source));
            (0..LINES_OF_A_LOOP).for_each(|line| prefetch((rule.run as *const [u8; 64]).wrapping_add(line)));
        }
    }
}
