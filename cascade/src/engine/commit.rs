//! Writes each step's plans, and publishes the tick.

use super::TickState;
use crate::{
    Entity,
    facts::{FactStore, Outbox},
    schema::DESTROY,
    world::{Published, Transaction, World},
};

/// How many entities are destroyed at once, so that their cache misses overlap.
const DESTROYED_AT_ONCE: usize = 64;

/// Applies all that the step has planned.
#[inline]
pub(super) fn write_step(state: &mut TickState, world: &mut World) {
    let has_spawned = !state.outbox.spawns.get_mut().is_empty();
    if has_spawned {
        state.outbox.spawns.get_mut().drain(..).for_each(|_| state.transaction.spawn(world));
    }
    write_values(state, world);
    let TickState { facts, outbox: Outbox { removals, .. }, transaction, .. } = state;
    if !removals.get_mut().is_empty() || facts.column(DESTROY).len() > 0 {
        remove(transaction, world, removals.get_mut(), facts, has_spawned);
    }
}

/// Applies what a derived rule has planned.
pub(super) fn write_plans(state: &mut TickState, world: &mut World) {
    write_values(state, world);
    state
        .outbox
        .removals
        .get_mut()
        .drain(..)
        .for_each(|(output, entity)| state.transaction.remove(world, output, entity));
}

#[inline(always)]
fn write_values(TickState { outbox, transaction, planned, .. }: &mut TickState, world: &mut World) {
    while let Some(output) = planned.pop() {
        let plan = &mut outbox.plans[output as usize];
        let is_written = std::mem::take(&mut plan.is_written);
        if !plan.updated.is_empty() {
            transaction.update(world, output, plan.updated.rows(), is_written);
        }
        if !plan.created.is_empty() {
            create(transaction, world, output, plan.created.rows());
        }
    }
}

#[inline(never)]
fn create(transaction: &mut Transaction, world: &mut World, output: u32, values: &mut crate::storage::Rows<Entity>) {
    values.drain(|entity, value| transaction.create(world, output, entity, value));
}

#[inline(never)]
fn remove(
    transaction: &mut Transaction,
    world: &mut World,
    removals: &mut Vec<(u32, Entity)>,
    facts: &FactStore,
    has_spawned: bool,
) {
    let destroyed = facts.lists.get(DESTROY).heads();
    if has_spawned {
        // A newborn may lose what it has just been given.
        let entities = removals.iter().map(|&(_, entity)| entity).chain(destroyed.iter().map(|stamp| stamp.entity));
        transaction.allow_repeats_on_newborns(entities);
    }
    removals.drain(..).for_each(|(output, entity)| transaction.remove(world, output, entity));
    for start in (0..destroyed.len()).step_by(DESTROYED_AT_ONCE) {
        let entities = destroyed.skip(start).take(DESTROYED_AT_ONCE).iter().map(|stamp| stamp.entity);
        world.prefetch_outputs(entities.clone());
        entities.for_each(|entity| transaction.destroy(world, entity));
    }
}

/// Makes the tick's writes final, and publishes them with its events. Returns how many mutations it has.
#[inline]
pub(super) fn publish(state: &mut TickState, world: &mut World, published: &mut Published) -> usize {
    let mutations = state.transaction.commit(world, published);
    if !state.step_ends.is_empty() {
        std::mem::swap(&mut state.step_ends, &mut published.step_ends);
    }
    state.announced.drain(|event| {
        let rows = state.facts.lists.get_mut(world.schema.fact_count as u32 + event);
        if !rows.is_empty() {
            published.events[event as usize].take_from(rows, &published.step_ends);
            published.announced.insert(event);
        }
    });
    state.outbox.timers.commit(world);
    if world.timers.len() > 0 {
        published.destroyed.iter().for_each(|&entity| world.end_timers_of(entity));
    }
    mutations
}
