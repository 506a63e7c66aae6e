//! Checks the guardrails.
//!
//! The totals are checked after every chunk. Depth and the counts for each entity would cost every
//! fact something, so they are *audited*: counted exactly, but only when a cheap bound is over the
//! limit, and then at the end and, in a cycle, each time the tick has doubled.

use hashbrown::HashSet;

use super::{Driver, Guardrail};
use crate::{
    base::{NONE, Stamp},
    facts::Column,
    schema::RuleKind,
    world::World,
};

#[derive(Default)]
pub(super) struct Audit {
    /// The tick's size at the last audit of each kind.
    facts: u32,
    runs: usize,
    /// By slot; all 0 between audits.
    per_entity: Vec<u32>,
    /// By serial.
    depths: Vec<u32>,
}

impl Audit {
    #[inline]
    pub fn begin(&mut self) {
        (self.facts, self.runs) = (0, 0);
    }
}

impl Driver {
    /// How many calls the next chunk may have, so that it ends with the first that is too many.
    #[inline]
    pub(super) fn calls_left(&self, kind: RuleKind) -> u32 {
        match kind {
            RuleKind::Committer | RuleKind::Batch { .. } => u32::MAX,
            RuleKind::Join { .. } => self.guardrails.join_calls + 1 - self.counts.join_calls,
            _ => self.guardrails.reducer_calls + 1 - self.counts.reducer_calls,
        }
    }

    /// Checks the totals, after calls of `rule`.
    #[inline]
    pub(super) fn is_within_limits(&mut self, world: &World, rule: u32) -> bool {
        let spawns = self.outbox.spawns.get_mut().len();
        let is_within = self.outbox.serial.get() <= self.outbox.limit
            && self.counts.reducer_calls <= self.guardrails.reducer_calls
            && self.counts.join_calls <= self.guardrails.join_calls
            && (spawns == 0 || world.entities.len() + spawns <= self.guardrails.entities as usize);
        if !is_within {
            self.trip_total(world, rule);
        }
        is_within
    }

    /// Blames by what came before the first excess, so that the size of a chunk changes nothing.
    #[cold]
    fn trip_total(&mut self, world: &World, rule: u32) {
        let spawn = self.outbox.spawns.get_mut().get(self.guardrails.entities as usize - world.entities.len());
        let (guardrail, last_serial) = match spawn {
            Some(spawn) if spawn.serial <= self.outbox.limit => (Guardrail::Entities, spawn.serial),
            _ if self.outbox.serial.get() > self.outbox.limit => (Guardrail::Facts, self.outbox.limit + 1),
            _ if self.counts.join_calls > self.guardrails.join_calls => (Guardrail::JoinCalls, NONE),
            _ => (Guardrail::ReducerCalls, NONE),
        };
        self.overload(guardrail, Some(rule), |stamp| stamp.serial <= last_serial);
    }

    /// Audits what is due, and tells whether all is within its limit.
    #[inline]
    pub(super) fn passes_audit(&mut self, world: &World, is_last: bool) -> bool {
        let settings = self.outbox.later.settings.get();
        if is_last
            && settings > 0
            && world.timers.len() + settings > self.guardrails.timers as usize
            && !self.audit_timers(world)
        {
            return false;
        }
        let limits = &self.guardrails;
        let (facts, runs) = (self.counts.accepted, self.log.len());
        let counts_are_due = facts > limits.facts_per_entity.min(limits.facts_per_type_and_entity)
            && (is_last || facts / 2 >= self.audit.facts);
        // A chain gains at most one link in a run.
        let depth_is_due = runs > limits.depth as usize && (is_last || runs / 2 >= self.audit.runs);
        (!depth_is_due || self.audit_depth()) && (!counts_are_due || self.audit_entities(world))
    }

    fn audit_timers(&mut self, world: &World) -> bool {
        let cancelled = self.outbox.later.cancelled.get_mut();
        cancelled.sort_unstable();
        cancelled.dedup();
        let ending = cancelled.iter().filter(|&&key| world.timers.get(key).is_some()).count();
        if world.timers.len() + self.outbox.later.settings.get() - ending <= self.guardrails.timers as usize {
            return true;
        }
        let serials: HashSet<u32> = self.outbox.later.stamps().map(|stamp| stamp.serial).collect();
        self.overload(Guardrail::Timers, None, |stamp| serials.contains(&stamp.serial));
        false
    }

    fn audit_depth(&mut self) -> bool {
        self.audit.runs = self.log.len();
        let depths = &mut self.audit.depths;
        let stamps = || {
            let columns = self.present.iter().map(|fact| &self.columns[fact as usize]);
            columns.flat_map(|column| {
                (0..column.len()).filter(|&row| column.was_accepted(row)).map(|row| column.stamp(row))
            })
        };
        // First each fact's parent. A parent is older, so its depth is known in time.
        depths.clear();
        depths.resize(self.outbox.serial.get() as usize + 1, 0);
        stamps().for_each(|stamp| depths[stamp.serial as usize] = stamp.parent);
        let too_deep = (1..depths.len()).find(|&serial| {
            depths[serial] = depths[depths[serial] as usize] + 1;
            depths[serial] > self.guardrails.depth
        });
        let culprit = too_deep.and_then(|serial| stamps().find(|stamp| stamp.serial as usize == serial));
        let Some(stamp) = culprit else { return true };
        self.trip(Guardrail::Depth, stamp);
        false
    }

    fn audit_entities(&mut self, world: &World) -> bool {
        self.audit.facts = self.counts.accepted;
        let limits = self.guardrails;
        let (counts, slots) = (&mut self.audit.per_entity, self.outbox.slots(world));
        let columns = || self.present.iter().map(|fact| &self.columns[fact as usize]);

        let is_crowded = |column: &&Column| column.most_on_one_entity() > limits.facts_per_type_and_entity;
        let mut excess = columns().filter(is_crowded).find_map(|column| {
            let stamp = first_excess(|| column.accepted_stamps(), limits.facts_per_type_and_entity, counts, slots)?;
            Some((Guardrail::FactsPerTypeAndEntity, stamp))
        });
        if excess.is_none()
            && columns().map(|column| column.most_on_one_entity()).sum::<u32>() > limits.facts_per_entity
        {
            let stamps = || columns().flat_map(|column| column.accepted_stamps());
            excess = first_excess(stamps, limits.facts_per_entity, counts, slots)
                .map(|stamp| (Guardrail::FactsPerEntity, stamp));
        }
        let Some((guardrail, Stamp { entity, .. })) = excess else { return true };
        self.overload(guardrail, None, |stamp| stamp.entity == entity);
        false
    }
}

/// The first of `stamps` that takes its entity past `limit`.
fn first_excess<I: Iterator<Item = Stamp>>(
    stamps: impl Fn() -> I,
    limit: u32,
    counts: &mut Vec<u32>,
    slots: usize,
) -> Option<Stamp> {
    counts.resize(counts.len().max(slots), 0);
    let excess = stamps().find(|stamp| {
        let count = &mut counts[stamp.entity.slot() as usize];
        *count += 1;
        *count > limit
    });
    stamps().for_each(|stamp| counts[stamp.entity.slot() as usize] = 0);
    excess
}
