//! Moves inputs between the backlog and the roots of the sealed tick.

use std::mem;

use super::Queue;
use crate::{Admission, Schema, facts::FactStore, world::World};

impl Queue {
    /// Puts the tick's inputs in the backlog, and takes from there what the budget allows.
    #[inline(never)]
    pub(super) fn admit(&mut self, world: &World, facts: &mut FactStore, budget: Option<(usize, Admission)>) {
        self.roots.hold(&world.schema, facts);
        self.put_back_from(&world.schema, 0);
        let mut admitted = mem::take(&mut self.moving);
        self.backlog.admit(world, budget, &mut admitted);
        admitted.sort_unstable_by_key(|input| input.arrival);
        for input in admitted.drain(..) {
            let is_fact = (input.stored.fact as usize) < world.schema.fact_count;
            if is_fact { &mut self.roots.inputs } else { &mut self.roots.overwrites }.push(input.into());
        }
        self.moving = admitted;
    }

    /// Between two tries, admits the tick's inputs anew if `budget` makes the tick smaller. Returns whether it did.
    pub fn narrow(&mut self, world: &World, facts: &mut FactStore, budget: (usize, Admission)) -> bool {
        self.roots.hold(&world.schema, facts);
        let is_smaller = budget.0 < self.budget.min(self.roots.inputs.len());
        if is_smaller {
            self.budget = budget.0;
            self.admit(world, facts, Some(budget));
        }
        is_smaller
    }

    /// Leaves this frame and later frames to another tick, and returns whether they had inputs. The roots must be held.
    pub fn put_back_from(&mut self, schema: &Schema, frame: u64) -> bool {
        let mut inputs = mem::take(&mut self.moving);
        for all in [&mut self.roots.overwrites, &mut self.roots.inputs] {
            let first = all.partition_point(|held| held.arrival.frame < frame);
            inputs.extend(all.drain(first..).filter_map(|held| held.waiting()));
        }
        let has_any = !inputs.is_empty();
        self.backlog.merge(schema, &self.roots.values, &mut inputs);
        self.moving = inputs;
        has_any
    }
}
