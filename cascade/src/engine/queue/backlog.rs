//! The inputs that an input budget has kept waiting.
//!
//! A *unit* is one entity's inputs from one tick. An entity's units form a *line*, and only the
//! first of each line can be admitted. Those are in a heap, so admitting costs what it admits.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use super::Waiting;
use crate::{
    Admission, Entity, Relevance,
    base::{ChurnMap, NONE, Pool, clone_fields},
    world::World,
};

#[derive(Default)]
pub(super) struct Backlog {
    inputs: Pool<Input>,
    units: Pool<Unit>,
    /// The first and last unit of each entity.
    lines: ChurnMap<Entity, (u32, u32)>,
    /// Counts the inputs that have come.
    arrivals: u64,
    /// The first arrival of the coming tick.
    first_new: u64,
    /// The units that have become first in their line since the last admission.
    fronts: Vec<u32>,

    // These two keep entries that no longer hold, until they meet them or have too many.
    by_age: VecDeque<(u64, u32)>,
    by_rank: BinaryHeap<(i128, Reverse<u64>, u32)>,
    /// The order that the ranks stand for.
    order: Admission,
}

clone_fields!([] Backlog: inputs, units, lines, arrivals, first_new, fronts, by_age, by_rank, order);

#[derive(Clone, Copy)]
struct Input {
    waiting: Waiting,
    arrival: u64,
    next: u32,
}

#[derive(Clone, Copy)]
struct Unit {
    entity: Entity,
    /// Its first input's, which also tells it from a later unit in the same place.
    arrival: u64,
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
        self.inputs.len()
    }

    /// The arrival that the next input will get.
    pub fn arrivals(&self) -> u64 {
        self.arrivals
    }

    /// Each input with its arrival, and whether it is the first of its unit. In no order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, Waiting, bool)> {
        self.units.iter().flat_map(|unit| {
            let inputs = std::iter::successors(self.inputs.get(unit.first), |input| self.inputs.get(input.next));
            inputs.map(|input| (input.arrival, input.waiting, input.arrival == unit.arrival))
        })
    }

    /// Lets no later input join a unit that is here.
    pub fn end_tick(&mut self) {
        self.first_new = self.arrivals;
    }

    /// Adds an input of the coming tick. It joins its entity's unit of that tick, unless it `opens_unit`.
    pub fn push(&mut self, waiting: Waiting, priority: i128, opens_unit: bool) {
        let (entity, arrival) = (waiting.entity, self.arrivals);
        self.arrivals += 1;
        let input = self.inputs.insert(Input { waiting, arrival, next: NONE });
        let line = self.lines.get_or_insert(entity, (NONE, NONE));
        if let Some(unit) = self.units.get_mut(line.1).filter(|unit| unit.arrival >= self.first_new && !opens_unit) {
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

    /// Moves to `admitted` the inputs that the budget allows, each with its arrival.
    pub fn admit(&mut self, world: &World, budget: Option<(usize, Admission)>, admitted: &mut Vec<(u64, Waiting)>) {
        self.end_tick();
        let Some((budget, order)) = budget else {
            while let Some(unit) = self.oldest() {
                self.take(unit, admitted);
            }
            self.fronts.clear();
            return self.by_rank.clear();
        };
        if order != self.order || self.by_rank.len() > 2 * self.lines.len() + 64 {
            self.order = order;
            self.by_rank.clear();
            self.fronts.clear();
            self.fronts.extend(self.lines.values().map(|line| line.0));
        }
        while let Some(unit) = self.fronts.pop() {
            self.by_rank.push(self.entry(world, unit));
        }

        if let Some(unit) = self.oldest() {
            self.take(unit, admitted);
        }
        while let Some(&top @ (_, _, unit)) = self.by_rank.peek() {
            if self.units.get(unit).is_some() && self.entry(world, unit) == top {
                if admitted.len() + self.units[unit].len > budget {
                    break;
                }
                self.take(unit, admitted);
            }
            self.by_rank.pop();
        }
        if self.by_age.len() > 2 * self.units.len() + 64 {
            self.by_age.retain(|&(arrival, unit)| self.units.get(unit).is_some_and(|unit| unit.arrival == arrival));
        }
    }

    pub fn rank_again(&mut self, entity: Entity) {
        if let Some(&(first, _)) = self.lines.get(&entity)
            && matches!(self.order, Admission::RelevantFirst | Admission::VisibleFirst)
        {
            self.fronts.push(first);
        }
    }

    fn entry(&self, world: &World, unit: u32) -> (i128, Reverse<u64>, u32) {
        let Unit { entity, arrival, priority, .. } = self.units[unit];
        let relevance =
            if world.entities.is_alive(entity) { world.relevance(entity.slot()) } else { Relevance::default() };
        let rank = match (self.order, relevance) {
            (Admission::Fifo, _) => 0,
            (Admission::PriorityFirst, _) => priority,
            (_, Relevance::Dormant) => -1,
            (Admission::VisibleFirst, Relevance::Visible(score)) => 1 << u16::BITS | i128::from(score),
            (_, Relevance::Visible(score) | Relevance::Hidden(score)) => score.into(),
        };
        (rank, Reverse(arrival), unit)
    }

    fn oldest(&mut self) -> Option<u32> {
        let mut by_age = std::iter::from_fn(|| self.by_age.pop_front());
        by_age
            .find(|&(arrival, unit)| self.units.get(unit).is_some_and(|unit| unit.arrival == arrival))
            .map(|(_, unit)| unit)
    }

    /// Admits the first unit of a line. The next is ranked in the next tick.
    fn take(&mut self, unit: u32, admitted: &mut Vec<(u64, Waiting)>) {
        let Unit { entity, first: mut input, next, .. } = self.units.remove(unit);
        while input != NONE {
            let Input { waiting, arrival, next } = self.inputs.remove(input);
            admitted.push((arrival, waiting));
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
