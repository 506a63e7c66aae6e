//! Lets a rule see the bundle of a subject that was spawned in the running step.
//!
//! A bundle waits in its outputs' plans. If a newborn gets a fact, the bundles go into the world's tables for the
//! rest of the step. Only a look-up by slot finds them there: the entities are not alive, and in no index or query.
//!
//! Newborns have no derived outputs yet, so a fact whose rule takes a derived output is deferred to the next step.

use std::collections::BTreeMap;

use super::{TickState, Trace};
use crate::{
    Entity,
    base::Stamp,
    storage::{Rows, Stacks},
    world::World,
};

#[derive(Default)]
pub(super) struct Newborns {
    /// The bundles' values that are now in the world's tables, by output and entity.
    revealed: Vec<(u32, Entity)>,
    /// Holds the revealed values while the tick is suspended, since a fork or a speculation may use their slots.
    hidden: Stacks,
    /// By fact, the rows for newborns that wait for the next step.
    deferred: BTreeMap<u32, Rows<Stamp>>,
}

impl Newborns {
    #[inline]
    pub fn are_revealed(&self) -> bool {
        !self.revealed.is_empty()
    }

    /// Moves the planned bundles into the tables. No committer of the step has run yet.
    #[inline(never)]
    pub fn reveal(&mut self, TickState { outbox, planned, lender, .. }: &mut TickState, world: &mut World) {
        lender.allows_in_place = false;
        for output in planned.drain(..) {
            outbox.plans[output as usize].created.rows().drain(|entity, value| {
                world.stores[output as usize].table.insert(entity.slot(), value);
                self.revealed.push((output, entity));
            });
        }
    }

    /// Moves the revealed values back into the plans as creations, with any changes that committers have made.
    #[inline(never)]
    pub fn conceal(&mut self, state: &mut TickState, world: &mut World, trace: Option<&mut Trace>) {
        let TickState { outbox, planned, step, .. } = state;
        if let Some(trace) = trace {
            trace.revealed.extend(self.revealed.iter().map(|&(output, entity)| (*step as usize, output, entity)));
        }
        let is_alive = world.entities.liveness();
        for &output in &*planned {
            let (plan, table) = (&mut outbox.plans[output as usize], &mut world.stores[output as usize].table);
            plan.updated.rows().retain(is_alive, |newborn, value| _ = table.insert(newborn.slot(), value));
        }
        for (output, entity) in self.revealed.drain(..) {
            let value = world.stores[output as usize].table.remove(entity.slot()).expect("it has been revealed");
            outbox.plans[output as usize].created.rows().push(entity, value);
            planned.extend((planned.last() != Some(&output)).then_some(output));
        }
    }

    /// Takes the rows for newborns out of this `list` of `fact`, which is about to be closed.
    #[inline(never)]
    pub fn defer(&mut self, TickState { facts, outbox, .. }: &mut TickState, world: &World, fact: u32, list: u32) {
        let (rows, spawns) = (facts.lists.get_mut(list), outbox.spawns.get_mut().len());
        let deferred = self.deferred.entry(fact).or_insert_with(|| Rows::new(rows.shape()));
        let stays = |stamp: Stamp| stamp.is_root() || !world.entities.is_upcoming(stamp.entity, spawns);
        rows.retain(stays, |stamp, value| deferred.push(stamp, value));
    }

    /// Gives the deferred facts to the next step.
    pub fn release(&mut self, TickState { facts, step, .. }: &mut TickState, mut trace: Option<&mut Trace>) {
        for (&fact, rows) in self.deferred.iter_mut().filter(|(_, rows)| !rows.is_empty()) {
            trace.iter_mut().for_each(|trace| rows.heads().iter().for_each(|stamp| trace.note_step(stamp, *step + 1)));
            facts.for_next_step(fact).append(rows);
        }
    }

    pub fn hide(&mut self, world: &mut World) {
        for &(output, entity) in &self.revealed {
            let value = world.stores[output as usize].table.remove(entity.slot()).expect("it has been revealed");
            self.hidden.push_owned(output, entity, value);
        }
    }

    pub fn show(&mut self, world: &mut World) {
        for &(output, entity) in self.revealed.iter().rev() {
            world.stores[output as usize].table.insert(entity.slot(), self.hidden.pop(output).1);
        }
    }

    /// Drops the revealed values and the deferred facts of a try that has stopped.
    pub fn clear(&mut self, world: &mut World) {
        self.hidden.clear();
        self.deferred.values_mut().for_each(Rows::clear);
        for (output, entity) in self.revealed.drain(..) {
            world.stores[output as usize].table.remove(entity.slot());
        }
    }
}
