//! Cuts long work into chunks, between which a tick can pause.

use std::ops::Range;

/// The most rows or calls in a chunk: enough to hide the cost of starting one, few enough for the cache.
pub(crate) const CHUNK: u32 = 1024;

/// The budget is spent. The function that returns this has kept its place, and goes on from there when called again.
pub(crate) struct Paused;

/// Measures out work. A unit is one fact that is checked or grouped, or one call that is considered.
pub(crate) trait Budget {
    /// How many units the next chunk may have: from 1 to [`CHUNK`].
    fn allowance(&mut self) -> Result<u32, Paused>;

    /// How many calls may be made before the next [`spend`](Self::spend).
    #[inline(always)]
    fn call_allowance(&mut self) -> Result<u32, Paused> {
        self.allowance()
    }

    /// Counts a chunk that is done.
    fn spend(&mut self, work: u32);

    /// Does `work` on the rows from `next` up to `end`, a chunk at a time, until `work` returns `false`.
    /// Returns whether `work` returned `true` for every chunk.
    #[inline(always)]
    fn in_chunks(
        &mut self,
        next: &mut u32,
        end: u32,
        mut work: impl FnMut(Range<u32>) -> bool,
    ) -> Result<bool, Paused> {
        while *next < end {
            let count = self.allowance()?.min(end - *next);
            let goes_on = work(*next..*next + count);
            *next += count;
            self.spend(count);
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A budget that is never spent, and gives chunks of this size.
pub(crate) struct Unlimited(pub u32);

impl Budget for Unlimited {
    #[inline(always)]
    fn allowance(&mut self) -> Result<u32, Paused> {
        Ok(self.0)
    }

    #[inline(always)]
    fn spend(&mut self, _: u32) {}
}
