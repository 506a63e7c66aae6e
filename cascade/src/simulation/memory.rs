//! Gives memory back once a peak has passed.

use super::Simulation;
use crate::storage::return_free_pages;

impl Simulation {
    /// How many entities, timers and waiting inputs the simulation holds between ticks.
    #[inline]
    pub(super) fn standing_load(&self) -> u64 {
        (self.world.entities.len() + self.world.timers.len() + self.queue.waiting()) as u64
    }

    /// Counts a tick, and gives memory back if a peak has passed. Called after every commit.
    #[inline]
    pub(super) fn review_memory(&mut self) {
        if self.engine.peak.count_tick() {
            self.shrink_after_peak();
        }
    }

    #[cold]
    #[inline(never)]
    fn shrink_after_peak(&mut self) {
        let load = self.standing_load();
        if self.engine.peak.has_passed(load) {
            self.published.shrink();
            self.engine.shrink(&self.world, &mut self.published);
            self.queue.shrink();
            self.subscribers.shrink();
            self.world.shrink();
            self.stage = None;
            return_free_pages();
        }
    }
}
