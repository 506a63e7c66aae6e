//! Starts to load what derived calls will need, so that their cache misses overlap.
//!
//! One call's look-ups depend on each other, so its misses come one at a time. But a call mostly reads what it read
//! last time, and that is known before any call of the chunk is made.

use super::plan::DerivedRule;
use crate::{
    base::Stamp,
    storage::prefetch,
    world::{Tag, World},
};

/// With fewer calls or slots than these, prefetching costs more than it saves.
const MANY_CALLS: usize = 8;
const MANY_SLOTS: usize = 10_000;

#[inline(never)]
pub(super) fn for_calls(world: &World, rule: &DerivedRule, calls: &[Stamp]) {
    let (readers, generations) = (world.reads.of(rule.output), world.entities.generations_from(0));
    if calls.len() < MANY_CALLS || generations.len() < MANY_SLOTS {
        return;
    }
    let subjects = calls.iter().map(|call| call.entity.slot());
    let table = |output: u32| &world.stores[output as usize].table;
    // The subjects come in order, so the processor foresees those that lie close together.
    if calls[calls.len() - 1].entity.slot() - calls[0].entity.slot() > 4 * calls.len() as u32 {
        rule.of_subject.iter().chain([&rule.output]).for_each(|&output| table(output).prefetch_whole(subjects.clone()));
    }
    if !rule.of_state.is_empty() {
        readers.prefetch_keys(subjects.clone());
    }
    // Most of what a call reads of the rule's own output was written by the last wave.
    for &(output, tag) in rule.of_state.iter().filter(|&&(_, tag)| tag != Tag::OWN) {
        world.prefetch_indexes(output, calls);
        let slots = subjects.clone().flat_map(|subject| readers.keys_of(subject)).map(|key| tag.slot_for(key));
        let slots = slots.filter(|&slot| (slot as usize) < generations.len());
        table(output).prefetch_whole(slots.inspect(|&slot| prefetch(&generations[slot as usize])));
    }
}
