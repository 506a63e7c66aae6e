//! How long each rule's calls take, which decides whether they are shared.
//!
//! Reading the clock costs as much as a small rule's whole run. So a rule that runs on one thread is
//! only sampled now and then, and in between a *gate* keeps it out of this module.

use std::time::Duration;

use super::threads::LEAST_WORK;
use crate::{
    Schema,
    schema::{Access, LinkedRule, RuleKind, Usage},
};

/// Below this many nanoseconds a call, moving its results between cores takes most of the gain.
const CHEAP: u64 = 100;
/// What it takes to start and time a loop, which is no cost of its calls.
const OVERHEAD: Duration = Duration::from_nanos(200);
/// A sample is complete after this long, or after this many chunks.
const SAMPLE_TIME: Duration = Duration::from_micros(20);
const SAMPLE_CHUNKS: u32 = 2;
/// After this many tries at a tick, the rules that were in no wave are sampled again.
const LIFETIME: u64 = 256;
/// The gate of a rule that is not shared.
const SHUT: u32 = u32::MAX;

pub(super) struct Costs {
    rules: Vec<Cost>,
    /// The rules that are `Known`, so that expiry does not visit the idle ones.
    known: Vec<u32>,
    expiry: u64,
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
    /// Also gives the first gates.
    pub fn new(schema: &Schema, is_eager: bool) -> (Self, Vec<u32>) {
        let first = if is_eager { Cost::Known { nanoseconds: CHEAP, was_shared: true } } else { Cost::UNKNOWN };
        let rules = schema.rules.iter().map(|rule| if is_shareable(schema, rule) { first } else { Cost::Unshareable });
        let costs =
            Self { rules: rules.collect(), known: Vec::with_capacity(schema.rules.len()), expiry: LIFETIME, is_eager };
        let gates = (0..schema.rules.len() as u32).map(|rule| costs.gate(rule)).collect();
        (costs, gates)
    }

    /// The nanoseconds of one call, or 0 if they are not known.
    pub fn of(&self, rule: u32) -> u64 {
        if let Cost::Known { nanoseconds, .. } = self.rules[rule as usize] { nanoseconds } else { 0 }
    }

    pub fn is_costly(&self, rule: u32) -> bool {
        self.of(rule) >= CHEAP
    }

    pub fn is_sampling(&self, rule: u32) -> bool {
        matches!(self.rules[rule as usize], Cost::Sampling { .. })
    }

    /// How many calls like this rule's would be worth a wave.
    pub fn gate(&self, rule: u32) -> u32 {
        match self.of(rule) {
            CHEAP.. if self.is_eager => 0,
            cost @ CHEAP.. => (LEAST_WORK / cost) as u32,
            _ if self.is_sampling(rule) => 0,
            _ => SHUT,
        }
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

    /// Notes all the rule's calls in a wave.
    pub fn add_wave(&mut self, rule: u32, calls: usize, time: Duration) {
        if calls > 0 && !self.is_eager {
            self.rules[rule as usize] = Cost::known(calls, time.saturating_sub(OVERHEAD), true);
        }
    }

    /// Opens the gates of the rules whose costs are old, and returns when that is next due.
    pub fn expire(&mut self, tries: u64, gates: &mut [u32]) -> u64 {
        if tries >= self.expiry {
            self.expiry = tries + LIFETIME;
            self.known.retain(|&rule| match &mut self.rules[rule as usize] {
                Cost::Known { was_shared: was_shared @ true, .. } => std::mem::take(was_shared),
                cost => {
                    (*cost, gates[rule as usize]) = (Cost::UNKNOWN, 0);
                    false
                }
            });
        }
        self.expiry
    }
}

/// A batch is one call, and the handles that `Spawn` and `Later` give depend on all earlier calls.
fn is_shareable(schema: &Schema, rule: &LinkedRule) -> bool {
    !matches!(rule.kind, RuleKind::Batch { .. } | RuleKind::Invariant)
        && !rule.rule.signature.iter().any(|access| matches!(access, Access::Spawn(_)))
        && schema.ports_of(rule).iter().all(|port| port.usage != Usage::Later)
}
