//! Writes each step's plans, and publishes the tick.
//!
//! The commit has two phases. [`prepare`] does all that a field's `Clone`, `Hash` or `Eq` can make fail. It is the last
//! part of each try, and can be taken back. [`publish`] cannot fail.

use super::{Queue, TickState, queue::Roots};
use crate::{
    Entity,
    base::{NumberSet, Panics},
    facts::{FactStore, Outbox},
    schema::DESTROY,
    world::{NetChanges, Published, Transaction, World},
};

/// How many entities are destroyed at once, so that their cache misses overlap.
const DESTROYED_AT_ONCE: usize = 64;

/// The parts outside the engine that keep copies of what a tick commits, such as subscriptions and the recording.
pub(crate) trait Readers {
    fn are_any(&self) -> bool;

    /// Makes the copies, replacing those of an earlier try. Nobody can see them yet.
    fn stage(&mut self, tick: &Passed<'_>, panics: &mut Panics);
}

/// A try that has run all its steps and kept its invariants.
pub(crate) struct Passed<'a> {
    pub world: &'a World,
    pub changes: NetChanges<'a>,
    pub facts: &'a FactStore,
    #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only a recording needs them"))]
    pub roots: &'a Roots,
    /// The events that may have been published.
    pub announced: &'a NumberSet,
    pub step_ends: &'a [u32],
}

/// Applies all that the step has planned.
#[inline]
pub(super) fn write_step(state: &mut TickState, world: &mut World) {
    state.lender.end_step();
    let has_spawned = !state.outbox.spawns.get_mut().is_empty();
    if has_spawned {
        state.outbox.spawns.get_mut().drain(..).for_each(|_| state.transaction.spawn(world));
    }
    write_values(state, world);
    let TickState { facts, outbox: Outbox { removals, .. }, transaction, .. } = state;
    if !removals.get_mut().is_empty() || facts.column(DESTROY).len() > 0 {
        remove(transaction, world, removals.get_mut(), facts, has_spawned);
    }
    world.panics.raise();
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
    world.panics.raise();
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
        // A newborn may lose an output that this same write has just given it.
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

/// Tells the watchers of the tick's writes and timers, and stages the reactions and the readers' copies.
#[inline(never)]
pub(super) fn prepare(state: &mut TickState, world: &mut World, queue: &mut Queue, readers: &mut impl Readers) {
    let TickState { transaction, outbox, facts, announced, step_ends, .. } = state;
    world.watch.set_ticking(true);
    transaction.prepare(world);
    outbox.timers.prepare(world);
    world.watch.set_ticking(false);

    let (mut panics, changes) = (std::mem::take(&mut world.panics), transaction.net_changes(world));
    if queue.reactions.are_any() {
        queue.reactions.stage(changes, &mut panics);
    }
    if readers.are_any() {
        readers.stage(&Passed { world, changes, facts, roots: &queue.roots, announced, step_ends }, &mut panics);
    }
    panics.raise();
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
