//! Records faults, and decides whether a tick that isolates them can look for more.
//!
//! After a fault, whatever the faulty call might have led to is *incomplete*. A rule with a closed
//! read of such a fact could fail where the retry would not, so the try ends there. One try finds
//! the faults of all the rules before it.

use std::{any::Any, cmp::Reverse};

use hashbrown::HashMap;

use super::Cause;
use crate::{
    Entity, Guardrail,
    base::{Origin, Stamp},
    engine::tick::Driver,
    schema::{DESTROY, LinkedRule, Policy, Port, RuleKind, Task, Usage},
    world::World,
};

/// After this many guardrail failures of one tick, each blames twice as many roots as the last.
/// One at a time, a tick that is overloaded by many equal roots would need a retry for each.
const PATIENCE: u32 = 8;

pub(crate) struct Fault {
    pub cause: Cause,
    /// If `None`, the rule that made the culprit.
    pub rule: Option<u32>,
    pub entity: Option<Entity>,
    /// The facts behind it, or the call if that is a root. Only a host's spawn has none.
    pub culprits: Vec<Stamp>,
}

/// Facts that closed after a fault. They had no part in it, even as duplicates.
pub(crate) struct LateRound {
    pub fact: u32,
    pub first_row: u32,
    /// How many came before it.
    pub faults: usize,
}

impl Driver {
    /// Records that `culprit` is past a guardrail.
    #[cold]
    pub fn trip(&mut self, guardrail: Guardrail, culprit: Stamp) {
        let cause = Cause::Guardrail { guardrail, limit: self.guardrails.limit(guardrail) };
        self.faults.push(Fault { cause, rule: None, entity: Some(culprit.entity), culprits: vec![culprit] });
    }

    /// Records that the stamps that `counts` are together past a guardrail.
    #[cold]
    pub fn overload(&mut self, guardrail: Guardrail, rule: Option<u32>, counts: impl Fn(Stamp) -> bool) {
        let cause = Cause::Guardrail { guardrail, limit: self.guardrails.limit(guardrail) };
        self.blame_heaviest(cause, rule, &counts);
    }

    /// Records a fault against the root with the most stamps, and among equals the newest.
    fn blame_heaviest(&mut self, cause: Cause, rule: Option<u32>, counts: &dyn Fn(Stamp) -> bool) {
        let mut tallies: HashMap<u32, (u32, Stamp)> = HashMap::new();
        self.for_each_stamp(|stamp| {
            if counts(stamp) {
                let (count, newest) = tallies.entry(stamp.root).or_insert((0, stamp));
                *count += 1;
                if stamp.serial > newest.serial {
                    *newest = stamp;
                }
            }
        });
        let mut roots: Vec<(u32, Stamp)> = tallies.into_values().collect();
        if roots.is_empty() {
            roots
                .extend((0..).zip(&self.callers).map(|(count, &entity)| (0, Stamp::root(entity, Origin::Call, count))));
        }
        roots.sort_unstable_by_key(|&(count, stamp)| Reverse((count, stamp.root)));
        let (most, newest) = roots[0];
        let wanted = 1_usize << self.overloads.saturating_sub(PATIENCE).min(30);
        self.overloads += 1;
        let alike =
            roots.iter().filter(|&&(count, stamp)| count >= most.div_ceil(2) && stamp.origin() == newest.origin());
        let culprits = alike.take(wanted).map(|&(_, stamp)| stamp).collect();
        self.faults.push(Fault { cause, rule, entity: Some(newest.entity), culprits });
    }

    /// For each of `entities`, what made the committer of `output` run for it, and its spawn by a rule.
    #[cold]
    pub fn behind(
        &mut self,
        world: &World,
        output: u32,
        entities: impl Iterator<Item = Entity>,
    ) -> HashMap<Entity, Vec<Stamp>> {
        let mut behind: HashMap<Entity, Vec<Stamp>> = entities.map(|entity| (entity, Vec::new())).collect();
        let mut note = |stamp: Stamp| behind.get_mut(&stamp.entity).into_iter().for_each(|stamps| stamps.push(stamp));
        let number = world.schema.outputs()[output as usize].committer;
        if let Some(rule) = world.schema.rules.get(number as usize) {
            let facts = world.schema.ports_of(rule).iter().filter(|port| port.usage.is_fact_param());
            facts.flat_map(|port| self.columns[port.index as usize].accepted_stamps()).for_each(&mut note);
            if let Some(run) = self.log.iter().position(|run| run.rule == number) {
                let end = self.log.get(run + 1).map_or(self.callers.len() as u32, |next| next.first_caller);
                (self.log[run].first_caller..end)
                    .for_each(|count| note(Stamp::root(self.callers[count as usize], Origin::Call, count)));
            }
            if rule.policy == Policy::Latest {
                for stamps in behind.values_mut() {
                    *stamps = Vec::from_iter(stamps.iter().copied().max_by_key(|stamp| stamp.order()));
                }
            }
        }
        for spawn in self.outbox.spawns.get_mut() {
            behind.get_mut(&spawn.entity).into_iter().for_each(|stamps| stamps.push(*spawn));
        }
        behind
    }

    /// Records a panic in a field's `Eq` or `Hash`.
    #[cold]
    pub fn fault_in_comparison(&mut self, task: Task, payload: Box<dyn Any + Send>) {
        let cause = Cause::of_panic(payload);
        match task {
            Task::Close(fact) => {
                let column = &self.columns[fact as usize];
                let culprit = column.stamp(column.compared());
                self.faults.push(Fault { cause, rule: None, entity: Some(culprit.entity), culprits: vec![culprit] });
            }
            Task::Run(rule) => self.blame_heaviest(cause, Some(rule), &|_| true),
        }
    }

    /// Records the fault of one call, and tells whether the tick goes on to look for more.
    #[cold]
    pub fn goes_on_after(&mut self, world: &World, fault: Fault) -> bool {
        if let (Some(rule), true) = (fault.rule, self.isolates) {
            self.mark_incomplete(world, &world.schema.rules[rule as usize]);
        }
        self.faults.push(fault);
        self.is_unhindered = false;
        self.isolates
    }

    pub fn reads_incomplete(&self, rule: &LinkedRule, ports: &[Port]) -> bool {
        ports.iter().any(|port| port.usage.is_closed_read() && self.incomplete.contains(port.index))
            || (rule.kind == RuleKind::Committer && self.incomplete.contains(DESTROY as u32))
    }

    /// Marks all that can follow from `faulty`.
    fn mark_incomplete(&mut self, world: &World, faulty: &LinkedRule) {
        let mut has_grown = self.mark_results(world, faulty);
        while std::mem::take(&mut has_grown) {
            for rule in world.schema.scheduled_rules() {
                let is_read = |port: &Port| port.usage == Usage::Trigger || port.usage.is_closed_read();
                if world.schema.ports_of(rule).iter().any(|port| is_read(port) && self.incomplete.contains(port.index))
                {
                    has_grown |= self.mark_results(world, rule);
                }
            }
        }
    }

    /// Marks what `rule` emits or vetoes, and tells whether any of it is new.
    fn mark_results(&mut self, world: &World, rule: &LinkedRule) -> bool {
        let mut is_new = false;
        for port in world.schema.ports_of(rule) {
            if port.usage.emits() || (port.usage == Usage::Trigger && rule.kind == RuleKind::Veto) {
                is_new |= !self.incomplete.contains(port.index);
                self.incomplete.insert(port.index);
            }
        }
        is_new
    }
}
