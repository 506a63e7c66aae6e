//! Chooses the timers that fire, under a budget or while some are late.
//!
//! A *unit* is one entity's timers that are due in one tick. A timer that waits stays pending, with a `due` that has passed.

use std::cmp::Reverse;

use crate::{
    Admission, Relevance,
    world::{Pending, World},
};

/// Working memory, kept for its capacity.
#[derive(Clone, Default)]
pub(super) struct DueTimers {
    /// The due timers, each with its `#[priority]`.
    timers: Vec<(Pending, i128)>,
    /// The oldest unit of each entity.
    units: Vec<Unit>,
}

#[derive(Clone, Copy)]
struct Unit {
    rank: i128,
    /// The position of the unit's first timer in `timers`.
    first: usize,
    len: usize,
}

impl DueTimers {
    #[inline(never)]
    pub fn choose(&mut self, world: &mut World, budget: Option<(u32, Admission)>) {
        let (Self { timers, units }, (budget, order)) = (self, budget.unwrap_or((u32::MAX, Admission::Fifo)));
        let age = |timer: &Pending| (timer.due, timer.sequence, timer.key);
        timers.extend(world.timers.due_by(world.tick).map(|(timer, fact)| (timer, fact.priority())));
        timers.sort_unstable_by_key(|(timer, _)| (timer.entity, age(timer)));
        let mut first = 0;
        for line in timers.chunk_by(|a, b| a.0.entity == b.0.entity) {
            let (Pending { entity, due, .. }, priority) = line[0];
            let unit = &line[..line.partition_point(|(timer, _)| timer.due == due)];
            let priority = unit.iter().fold(priority, |highest, &(_, priority)| highest.max(priority));
            let relevance =
                if world.entities.is_alive(entity) { world.relevance(entity.slot()) } else { Relevance::default() };
            units.push(Unit { rank: order.rank(relevance, priority), first, len: unit.len() });
            first += line.len();
        }

        let age = |unit: &Unit| age(&timers[unit.first].0);
        let oldest = units.iter().min_by_key(|unit| age(unit)).map(|unit| unit.first);
        units.sort_unstable_by_key(|unit| (Some(unit.first) != oldest, Reverse(unit.rank), age(unit)));
        let mut count = 0;
        let admitted = units.drain(..).take_while(|unit| {
            count += unit.len;
            Some(unit.first) == oldest || count <= budget as usize
        });
        let keys = admitted.flat_map(|unit| &timers[unit.first..][..unit.len]).map(|(timer, _)| timer.key);
        world.timers.has_late = world.timers.fire_only(keys) < timers.len();
        timers.clear();
    }
}
