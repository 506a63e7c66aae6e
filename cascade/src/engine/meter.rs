//! Measures out a call's time or work budget.

use std::time::Duration;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(super) use std::time::Instant;

// On this target the standard `Instant` panics.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(super) use web_time::Instant;

use super::TickOptions;
use crate::facts::{Budget, CHUNK, Paused};

/// A chunk is at most this many times as large as the one before.
const GROWTH: u32 = 16;
/// Any call may be slow, however fast the earlier ones were. So the clock is read after at most this many calls.
const MOST_CALLS: u32 = 16;

pub(super) struct Meter {
    /// How much work the next chunk may have, by the clock.
    allowance: u32,
    work_left: u64,
    /// Only with a time budget.
    clock: Option<Clock>,
}

struct Clock {
    started: Instant,
    budget: Duration,
    /// When the last chunk ended, from `started`.
    elapsed: Duration,
}

impl Meter {
    /// `None` if the options have no such budget.
    #[inline]
    pub fn start(options: &TickOptions) -> Option<Self> {
        (options.time_budget.is_some() || options.work_budget.is_some()).then(|| {
            let clock = |budget| Clock { started: Instant::now(), budget, elapsed: Duration::ZERO };
            // Every call of `tick` does some work, or a tick might never end.
            let work_left = options.work_budget.map_or(u64::MAX, |work| work.max(1));
            let mut meter = Self { work_left, clock: options.time_budget.map(clock), ..Self::unlimited() };
            meter.start_task();
            meter
        })
    }

    pub fn unlimited() -> Self {
        Self { allowance: CHUNK, work_left: u64::MAX, clock: None }
    }

    #[cfg(feature = "parallel")]
    pub fn is_limited(&self) -> bool {
        // Without a work budget `work_left` starts at `u64::MAX`, and no tick does enough work to halve that.
        self.clock.is_some() || self.work_left < u64::MAX / 2
    }

    /// Under a time budget, starts again with a chunk of one unit, since the speed of the next task is unknown.
    #[inline]
    pub fn start_task(&mut self) {
        if self.clock.is_some() {
            self.allowance = 1;
        }
    }

    /// Leaves at least half the time budget for new work. Otherwise a tick whose writes take the whole budget to redo
    /// would advance by only one unit for each call of `tick`.
    pub fn note_resumed(&mut self) {
        if let Some(clock) = &mut self.clock {
            clock.elapsed = clock.started.elapsed();
            clock.budget = clock.budget.max(clock.elapsed + clock.budget / 2);
        }
    }

    #[inline(never)]
    fn read_clock(&mut self, work: u32) {
        let Some(clock) = &mut self.clock else { return };
        let elapsed = clock.started.elapsed();
        let took = elapsed - std::mem::replace(&mut clock.elapsed, elapsed);
        if elapsed >= clock.budget {
            self.work_left = 0;
        }
        self.allowance = clock.units_that_fit(work, took).min(self.allowance * GROWTH);
    }
}

impl Clock {
    /// How many units take half of the time that is left, if `units` take `time`.
    fn units_that_fit(&self, units: u32, time: Duration) -> u32 {
        let allowed = self.budget.saturating_sub(self.elapsed).min(Duration::from_secs(1)).as_nanos() as u64 / 2;
        (u64::from(units) * allowed / (time.as_nanos() as u64).max(1)).clamp(1, CHUNK.into()) as u32
    }
}

impl Budget for Meter {
    #[inline(always)]
    fn allowance(&mut self) -> Result<u32, Paused> {
        if self.work_left == 0 { Err(Paused) } else { Ok(u64::from(self.allowance).min(self.work_left) as u32) }
    }

    #[inline(always)]
    fn call_allowance(&mut self) -> Result<u32, Paused> {
        self.allowance().map(|work| if self.clock.is_some() { work.min(MOST_CALLS) } else { work })
    }

    #[inline(always)]
    fn spend(&mut self, work: u32) {
        self.work_left = self.work_left.saturating_sub(work.into());
        if self.clock.is_some() {
            self.read_clock(work);
        }
    }
}
