//! Measures out a call's budget in chunks of work.

use std::time::Duration;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) use std::time::Instant;

// There the standard `Instant` panics.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) use web_time::Instant;

use super::{TickOptions, picks::CHUNK};

/// A chunk is sized to take about this long, which is then how late a slice can end.
const CHUNK_TIME: Duration = Duration::from_micros(40);

/// A unit of work is one row that is checked or grouped, or one call that is considered.
pub(crate) struct Meter {
    /// How much work the next chunk may have.
    quota: u32,
    work_left: u64,
    /// Only with a time budget.
    clock: Option<Clock>,
    is_spent: bool,
    is_unlimited: bool,
}

struct Clock {
    started: Instant,
    budget: Duration,
    /// When the last chunk ended, from `started`.
    elapsed: Duration,
}

impl Meter {
    #[inline]
    pub fn start(options: &TickOptions) -> Self {
        let clock =
            options.time_budget.map(|budget| Clock { started: Instant::now(), budget, elapsed: Duration::ZERO });
        // Every call does some work, or a tick might never end.
        let work_left = options.work_budget.map_or(u64::MAX, |work| work.max(1));
        let is_unlimited = clock.is_none() && options.work_budget.is_none();
        Self { quota: if clock.is_some() { 1 } else { CHUNK }, work_left, clock, is_spent: false, is_unlimited }
    }

    #[inline]
    pub fn is_unlimited(&self) -> bool {
        self.is_unlimited
    }

    /// Nothing is known of how long a new step's calls take.
    #[inline]
    pub fn enter_step(&mut self) {
        if self.clock.is_some() {
            self.quota = 1;
        }
    }

    #[inline]
    pub fn quota(&self) -> u32 {
        u64::from(self.quota).min(self.work_left) as u32
    }

    /// The work that is left, and the time as of the last chunk.
    #[cfg(feature = "parallel")]
    pub fn left(&self) -> (u64, Option<Duration>) {
        (self.work_left, self.clock.as_ref().map(|clock| clock.budget.saturating_sub(clock.elapsed)))
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    #[inline]
    pub fn spend(&mut self, work: u32) {
        self.work_left = self.work_left.saturating_sub(work.into());
        self.is_spent = self.work_left == 0;
        if self.clock.is_some() {
            self.read_clock();
        }
    }

    fn read_clock(&mut self) {
        let Some(clock) = &mut self.clock else { return };
        let elapsed = clock.started.elapsed();
        let took = elapsed - std::mem::replace(&mut clock.elapsed, elapsed);
        self.is_spent |= elapsed >= clock.budget;
        if took < CHUNK_TIME / 2 {
            self.quota = CHUNK.min(self.quota * 2);
        } else if took > CHUNK_TIME * 2 {
            self.quota = self.quota.div_ceil(2);
        }
    }
}
