//! How long each rule's calls take, which decides whether they are shared.
//!
//! Reading the clock costs as much as a small rule's whole run. So a rule that runs on one thread is
//! only sampled now and then.

use std::time::Duration;

use crate::{
    Schema,
    schema::{LinkedRule, RuleKind, Usage},
};

/// If a call takes fewer nanoseconds than this, moving its results between cores eats most of the gain.
const CHEAP: u64 = 100;
/// The time that it takes to start and time a loop, which does not count as a cost of its calls.
const OVERHEAD: Duration = Duration::from_nanos(200);
/// A sample is complete after this long, or after this many chunks.
const SAMPLE_TIME: Duration = Duration::from_micros(20);
const SAMPLE_CHUNKS: u32 = 2;
/// After this many tries at a tick, the rules that were not shared are sampled again.
const LIFETIME: u64 = 256;
pub(super) struct Costs {
    rules: Vec<Cost>,
    /// The rules that are `Known`, so that expiry does not visit the idle ones.
    known: Vec<u32>,
    tries: u64,
    is_eager: bool,
}

#[derive(Clone, Copy)]
enum Cost {
    Unshareable,
    Sampling { chunks: u32, calls: usize, time: Duration },
    Known { nanoseconds: u64, was_shared: bool },
}

impl Cost {
    const UNKNOWN: Self = Self::Sampling { chunks: 0, calls: 0, time: Duration::ZERO };

    fn known(calls: usize, time: Duration, was_shared: bool) -> Self {
        Self::Known { nanoseconds: (time.as_nanos() as u64).checked_div(calls as u64).unwrap_or(0), was_shared }
    }
}

impl Costs {
    pub fn new(schema: &Schema, is_eager: bool) -> Self {
        let first = if is_eager { Cost::Known { nanoseconds: CHEAP, was_shared: true } } else { Cost::UNKNOWN };
        let rules = schema.rules.iter().map(|rule| if is_shareable(schema, rule) { first } else { Cost::Unshareable });
        Self { rules: rules.collect(), known: Vec::with_capacity(schema.rules.len()), tries: 0, is_eager }
    }

    /// How many nanoseconds one call of `rule` takes, or 0 if that is not known.
    pub fn of(&self, rule: u32) -> u64 {
        if let Cost::Known { nanoseconds, .. } = self.rules[rule as usize] { nanoseconds } else { 0 }
    }

    pub fn is_costly(&self, rule: u32) -> bool {
        self.of(rule) >= CHEAP
    }

    pub fn is_sampling(&self, rule: u32) -> bool {
        matches!(self.rules[rule as usize], Cost::Sampling { .. })
    }

    pub fn is_known(&self, rule: u32) -> bool {
        matches!(self.rules[rule as usize], Cost::Known { .. })
    }

    /// Notes a chunk that was made on one thread.
    pub fn add_sample(&mut self, rule: u32, more_calls: usize, more_time: Duration) {
        let cost = &mut self.rules[rule as usize];
        let Cost::Sampling { chunks, calls, time } = cost else { return };
        (*chunks, *calls, *time) = (*chunks + 1, *calls + more_calls, *time + more_time.saturating_sub(OVERHEAD));
        if *time >= SAMPLE_TIME || *chunks == SAMPLE_CHUNKS {
            *cost = Cost::known(*calls, *time, false);
            self.known.push(rule);
        }
    }

    /// Notes calls that were shared.
    pub fn add_shared(&mut self, rule: u32, calls: usize, time: Duration) {
        if calls > 0 && !self.is_eager {
            self.rules[rule as usize] = Cost::known(calls, time.saturating_sub(OVERHEAD), true);
        }
    }

    /// Counts a try, and forgets the costs that are old.
    pub fn age(&mut self) {
        self.tries += 1;
        if self.tries.is_multiple_of(LIFETIME) {
            self.known.retain(|&rule| match &mut self.rules[rule as usize] {
                Cost::Known { was_shared: was_shared @ true, .. } => std::mem::take(was_shared),
                cost => {
                    *cost = Cost::UNKNOWN;
                    false
                }
            });
        }
    }
}

/// Whether the rule's calls can be shared among threads. A batch is a single call. A running value, the handles that
/// `Spawn` and `Later` give, and the row of a `Then` fact all depend on earlier calls.
fn is_shareable(schema: &Schema, rule: &LinkedRule) -> bool {
    !matches!(rule.kind, RuleKind::Batch { .. } | RuleKind::CommitterOn | RuleKind::Derived | RuleKind::Invariant)
        && !rule.rule.spawns()
        && schema.ports_of(rule).iter().all(|port| port.usage != Usage::Later && !port.usage.stacks())
}
