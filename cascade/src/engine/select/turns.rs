//! Chooses the entities whose root calls are skipped under an `each_tick` budget.
//!
//! The choice needs no state but the tick's number. An entity has its *turn* when that number equals its slot, modulo a
//! period that is a power of two. So a turn under a long period is also a turn under every shorter period, and a
//! changing period starves no entity. Nor does `every = n`, which takes the same remainder.

use std::cmp::Reverse;

use super::holders;
use crate::{
    Admission, Entity,
    base::Bitset,
    engine::schedule::{Schedule, Task},
    facts::Calls,
    world::World,
};

#[derive(Default)]
pub(in crate::engine) struct Turns {
    /// The slots of the entities that wait in this tick.
    pub waiting: Bitset,
    has_any: bool,
    /// Kept for their capacity.
    ranked: Vec<(Reverse<i32>, u32, u32)>,
    calls: Calls,
}

impl Turns {
    /// Must be called before the try has written anything.
    #[inline]
    pub fn begin(&mut self, world: &World, schedule: &Schedule, budget: Option<(u32, Admission)>) {
        if self.has_any || budget.is_some() {
            self.choose(world, schedule, budget);
        }
    }

    #[inline(never)]
    fn choose(&mut self, world: &World, schedule: &Schedule, budget: Option<(u32, Admission)>) {
        self.waiting.clear();
        self.has_any = budget.is_some();
        let Some((budget, order)) = budget else { return };
        for &task in &schedule.always_woken {
            let Task::Run(rule) = schedule.tasks[task as usize] else { continue };
            let needs = &*schedule.rules[rule as usize].needs;
            // Slots that are in `waiting` already are left out.
            self.calls.start_list(0);
            holders::add(
                &mut self.calls,
                holders::considered(world, needs),
                world,
                (needs, &self.waiting),
                &mut 0,
                u32::MAX,
            );
            holders::slots(&self.calls).for_each(|slot| _ = self.waiting.insert(slot));
        }
        self.waiting.remove(Entity::GLOBAL.slot());

        let count = self.waiting.iter_from(0).count() as u32;
        let period = count.div_ceil((budget / 2).max(1)).next_power_of_two();
        let ticks_to_turn = |slot: u32| slot.wrapping_sub(world.tick as u32) % period;
        let rank =
            |slot: u32| if ticks_to_turn(slot) == 0 { i32::MAX } else { order.rank(world.relevance(slot), 0) as i32 };
        self.ranked.extend(self.waiting.iter_from(0).map(|slot| (Reverse(rank(slot)), ticks_to_turn(slot), slot)));
        let in_turn = self.ranked.iter().filter(|&&(_, ticks, _)| ticks == 0).count();
        let admitted = in_turn.max(budget as usize);
        if admitted < self.ranked.len() {
            self.ranked.select_nth_unstable(admitted);
        }
        self.ranked.drain(..).take(admitted).for_each(|(.., slot)| self.waiting.remove(slot));
    }
}
