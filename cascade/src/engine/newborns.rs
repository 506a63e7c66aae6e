//! Lets the rules whose subject was spawned in the running step see its bundle.
//!
//! A bundle waits in its outputs' plans. If a newborn gets a fact, the bundles go into the world's tables for the
//! rest of the step. Only a look-up by slot finds them there: the entities are not alive, and in no index or query.

use super::{TickState, Trace};
use crate::{Entity, storage::Stacks, world::World};

#[derive(Default)]
pub(super) struct Newborns {
    /// The values that are in the tables, by output and entity.
    revealed: Vec<(u32, Entity)>,
    /// Has them instead while the tick is suspended, since a fork or a speculation may use their slots.
    hidden: Stacks,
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

    /// Plans them again as creations, with what the committers have made of them.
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

    /// Drops those of a try that has stopped.
    pub fn clear(&mut self, world: &mut World) {
        self.hidden.clear();
        for (output, entity) in self.revealed.drain(..) {
            world.stores[output as usize].table.remove(entity.slot());
        }
    }
}
