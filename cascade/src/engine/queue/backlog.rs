//! The inputs that the tick right after their frame does not take.
//!
//! A *unit* is one entity's inputs from one frame. An entity's units form a *line*, and are admitted oldest first. The
//! first unit of each line is in a heap, so the cost of admitting follows the number admitted.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use super::{Arrival, Waiting};
use crate::{
    Admission, Entity, Relevance, Schema,
    base::{ChurnMap, NONE, Pool, clone_fields},
    schema::DESTROY,
    world::{DeferredFacts, World},
};

#[derive(Default)]
pub(super) struct Backlog {
    /// Overwrites and `Destroy` facts, which no budget holds back.
    urgent: Vec<Waiting>,
    inputs: Pool<Input>,
    units: Pool<Unit>,
    /// The first and last unit of each entity.
    lines: ChurnMap<Entity, (u32, u32)>,
    /// The arrival of the last input that was pushed.
    newest: Arrival,
    /// The units that have become first in their line, and are yet to be ranked.
    fronts: Vec<u32>,

    // These two may have stale entries, which are skipped when they come up, and dropped when there are too many.
    by_age: VecDeque<(Arrival, u32)>,
    by_rank: BinaryHeap<(i128, Reverse<Arrival>, u32)>,
    /// The admission order under which `by_rank` was ranked.
    order: Admission,
}

clone_fields!([] Backlog: urgent, inputs, units, lines, newest, fronts, by_age, by_rank, order);

#[derive(Clone, Copy)]
struct Input {
    waiting: Waiting,
    next: u32,
}

#[derive(Clone, Copy)]
struct Unit {
    entity: Entity,
    /// The arrival of the unit's first input. It also tells this unit from a later one in the same place of the pool.
    arrival: Arrival,
    priority: i128,
    first: u32,
    last: u32,
    len: usize,
    /// The entity's next unit.
    next: u32,
}

impl Backlog {
    /// How many inputs wait.
    #[inline]
    pub fn len(&self) -> usize {
        self.inputs.len() + self.urgent.len()
    }

    /// All the inputs that wait, in no order.
    pub fn iter(&self) -> impl Iterator<Item = Waiting> {
        self.urgent().chain(self.inputs.iter().map(|input| input.waiting))
    }

    /// The overwrites and `Destroy` facts.
    pub fn urgent(&self) -> impl Iterator<Item = Waiting> {
        self.urgent.iter().copied()
    }

    /// Empties the backlog, and keeps its memory.
    pub fn clear(&mut self) {
        self.clone_from(&Self::default());
    }

    /// Adds an input that is newer than all the inputs in the backlog.
    pub fn push(&mut self, schema: &Schema, values: &DeferredFacts, waiting: Waiting) {
        let Waiting { entity, stored, arrival } = waiting;
        self.newest = arrival;
        if stored.fact == DESTROY || stored.fact as usize >= schema.fact_count {
            return self.urgent.push(waiting);
        }
        let (input, priority) = (self.inputs.insert(Input { waiting, next: NONE }), values.get(stored).priority());
        let line = self.lines.get_or_insert(entity, (NONE, NONE));
        if let Some(unit) = self.units.get_mut(line.1).filter(|unit| unit.arrival.frame == arrival.frame) {
            self.inputs[std::mem::replace(&mut unit.last, input)].next = input;
            (unit.len, unit.priority) = (unit.len + 1, unit.priority.max(priority));
            return;
        }
        let unit = self.units.insert(Unit { entity, arrival, priority, first: input, last: input, len: 1, next: NONE });
        self.by_age.push_back((arrival, unit));
        match self.units.get_mut(std::mem::replace(&mut line.1, unit)) {
            Some(last) => last.next = unit,
            None => {
                line.0 = unit;
                self.fronts.push(unit);
            }
        }
    }

    /// Adds inputs of any age, and empties their list.
    pub fn merge(&mut self, schema: &Schema, values: &DeferredFacts, inputs: &mut Vec<Waiting>) {
        if inputs.iter().any(|input| input.arrival <= self.newest) {
            inputs.extend(self.iter());
            self.clear();
        }
        inputs.sort_unstable_by_key(|input| input.arrival);
        inputs.drain(..).for_each(|input| self.push(schema, values, input));
    }

    /// Moves the inputs that the budget allows to `admitted`, which is empty.
    pub fn admit(&mut self, world: &World, budget: Option<(usize, Admission)>, admitted: &mut Vec<Waiting>) {
        if let Some((budget, order)) = budget {
            self.admit_by_rank(world, budget, order, admitted);
        } else {
            while let Some(unit) = self.oldest() {
                self.take(unit, admitted);
            }
        }
        if self.units.len() == 0 {
            self.fronts.clear();
            self.by_age.clear();
            self.by_rank.clear();
        }
        admitted.append(&mut self.urgent);
    }

    fn admit_by_rank(&mut self, world: &World, budget: usize, order: Admission, admitted: &mut Vec<Waiting>) {
        if order != self.order || self.by_rank.len() > 2 * self.lines.len() + 64 {
            self.order = order;
            self.by_rank.clear();
            self.fronts.clear();
            self.fronts.extend(self.lines.values().map(|line| line.0));
        }
        self.rank_fronts(world);
        let mut next = self.oldest();
        while let Some(unit) = next {
            self.take(unit, admitted);
            self.rank_fronts(world);
            next = self.best(world).filter(|&unit| admitted.len() + self.units[unit].len <= budget);
        }
        if self.by_age.len() > 2 * self.units.len() + 64 {
            self.by_age.retain(|&(arrival, unit)| self.units.get(unit).is_some_and(|unit| unit.arrival == arrival));
        }
    }

    /// Must be called when the entity's relevance has changed, or the entity has died.
    pub fn rank_again(&mut self, entity: Entity) {
        if let Some(&(first, _)) = self.lines.get(&entity)
            && matches!(self.order, Admission::RelevantFirst | Admission::VisibleFirst)
        {
            self.fronts.push(first);
        }
    }

    fn rank_fronts(&mut self, world: &World) {
        while let Some(unit) = self.fronts.pop() {
            self.by_rank.push(self.entry(world, unit));
        }
    }

    fn entry(&self, world: &World, unit: u32) -> (i128, Reverse<Arrival>, u32) {
        let Unit { entity, arrival, priority, .. } = self.units[unit];
        let relevance =
            if world.entities.is_alive(entity) { world.relevance(entity.slot()) } else { Relevance::default() };
        (self.order.rank(relevance, priority), Reverse(arrival), unit)
    }

    /// The unit of the highest rank among those that are first in their line.
    fn best(&mut self, world: &World) -> Option<u32> {
        loop {
            let top @ (_, _, unit) = *self.by_rank.peek()?;
            if self.units.get(unit).is_some() && self.entry(world, unit) == top {
                return Some(unit);
            }
            self.by_rank.pop();
        }
    }

    fn oldest(&mut self) -> Option<u32> {
        let mut by_age = std::iter::from_fn(|| self.by_age.pop_front());
        by_age
            .find(|&(arrival, unit)| self.units.get(unit).is_some_and(|unit| unit.arrival == arrival))
            .map(|(_, unit)| unit)
    }

    /// Admits the first unit of a line.
    fn take(&mut self, unit: u32, admitted: &mut Vec<Waiting>) {
        let Unit { entity, first: mut input, next, .. } = self.units.remove(unit);
        while input != NONE {
            let Input { waiting, next } = self.inputs.remove(input);
            admitted.push(waiting);
            input = next;
        }
        if next == NONE {
            self.lines.remove(&entity);
        } else {
            self.lines.get_mut(&entity).expect("the unit was in a line").0 = next;
            self.fronts.push(next);
        }
    }
}
