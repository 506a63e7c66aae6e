//! How much working memory the engine keeps: the [`Room`] that the host has reserved, and no more than its [`Peak`] needs.

use super::{Evaluator, TickState};
use crate::{facts::CHUNK, world::Published};

/// A *load* counts facts, mutations, entities and timers. The memory for a load this small is always kept.
const SMALL_LOAD: u64 = 1 << 14;

/// Memory is released after this many ticks in a row have each had less than a quarter of the peak load.
const PATIENCE: u32 = 1_000;

/// The greatest load since memory was last released.
pub(crate) struct Peak {
    load: u64,
    ticks_left: u32,
}

impl Default for Peak {
    fn default() -> Self {
        Self { load: SMALL_LOAD, ticks_left: PATIENCE }
    }
}

impl Peak {
    #[inline]
    pub fn note(&mut self, load: u64) {
        if load >= self.load / 4 {
            (self.load, self.ticks_left) = (self.load.max(load), PATIENCE);
        }
    }

    /// Counts a tick, and tells whether it is time to ask [whether the peak has passed](Self::has_passed).
    #[inline]
    pub fn count_tick(&mut self) -> bool {
        self.ticks_left -= 1;
        self.ticks_left == 0
    }

    /// Whether memory should be released, in a world of this `load`. If so, the peak is forgotten.
    pub fn has_passed(&mut self, load: u64) -> bool {
        let has_passed = self.load > SMALL_LOAD && load < self.load / 4;
        *self = if has_passed { Self::default() } else { Self { ticks_left: PATIENCE, ..*self } };
        has_passed
    }
}

/// What the host has reserved. Each pair is the number of a type and a count.
#[derive(Default)]
pub(crate) struct Room {
    pub entities: usize,
    pub facts: Vec<(usize, usize)>,
    pub mutations: Vec<(usize, usize)>,
}

impl Room {
    pub(super) fn make_in(&self, Evaluator { state, closer, .. }: &mut Evaluator) {
        let TickState { facts, outbox, transaction, .. } = state;
        if self.entities > 0 {
            // The global entity has a slot too.
            facts.index.ids.reserve(self.entities + 1);
            closer.prepare(self.entities + 1);
        }
        self.facts.iter().for_each(|&(fact, count)| facts.prepare(fact as u32, count));
        for (output, count) in self.plan_sizes() {
            outbox.plans[output].updated.rows().prepare(count);
            transaction.reserve(output, count);
        }
    }

    /// The published mutations need room too: a plan swaps buffers with the transaction, which swaps them with these.
    pub fn make_in_published(&self, published: &mut Published) {
        self.plan_sizes().for_each(|(output, count)| published.changes[output].updated.prepare(count));
    }

    /// Adds a chunk to each count, since a chunk of calls asks for room before it knows how many will change anything.
    fn plan_sizes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.mutations.iter().map(|&(output, count)| (output, count + CHUNK as usize))
    }
}
