//! Checks `requires` and runs the invariants, on the state that the last step has written.

use super::{Flow, Hook, Rule, Schedule, TickState, requirements::Requirements};
use crate::{
    Entity, Schema,
    base::{Origin, Sorter, Stamp},
    facts::Calls,
    schema::{Access, LinkedRule, RuleKind},
    world::World,
};

pub(super) struct Invariants {
    requirements: Requirements,
    /// By output, the invariants that name it. Empty if there is nothing to check.
    by_output: Vec<Vec<u32>>,
    /// The outputs that an invariant takes as `Previous`.
    remembered: Vec<u32>,
    /// Each invariant with an entity that it must judge.
    cases: Vec<(u32, Entity)>,
    /// How many of `cases` have been judged. `None` unless a check is under way.
    judged: Option<usize>,
    calls: Calls,
    sorter: Sorter<(u32, Entity)>,
}

pub(super) fn named_outputs<'a>(schema: &'a Schema, rule: &LinkedRule) -> impl Iterator<Item = u32> + use<'a> {
    let reads = schema.ports_of(rule).iter().filter(|port| port.usage.is_output_param());
    reads.map(|port| port.index)
}

impl Invariants {
    pub fn new(schema: &Schema) -> Self {
        let requirements = Requirements::new(schema);
        let mut by_output = vec![Vec::new(); if requirements.is_empty() { 0 } else { schema.output_count }];
        let mut remembered = Vec::new();
        for (number, rule) in (0..).zip(schema.rules.iter()).filter(|(_, rule)| rule.kind == RuleKind::Invariant) {
            by_output.resize(schema.output_count, Vec::new());
            named_outputs(schema, rule).for_each(|output| by_output[output as usize].push(number));
            for access in rule.rule.signature {
                if let Access::Many([Access::Type(_, info), Access::Past]) = access {
                    remembered.push(schema.number_of(info).expect("it is linked") as u32);
                }
            }
        }
        remembered.sort_unstable();
        remembered.dedup();
        let (cases, judged, calls, sorter) = Default::default();
        Self { requirements, by_output, remembered, cases, judged, calls, sorter }
    }

    /// Whether a check has run out of budget, and must be called again.
    pub fn is_paused(&self) -> bool {
        self.judged.is_some()
    }

    pub fn reset(&mut self) {
        self.judged = None;
    }

    #[inline]
    pub fn check(&mut self, state: &mut TickState, world: &World, schedule: &Schedule, hook: &mut impl Hook) -> Flow {
        if self.by_output.is_empty() { Ok(()) } else { self.check_cases(state, world, schedule, hook) }
    }

    #[inline(never)]
    fn check_cases(&mut self, state: &mut TickState, world: &World, schedule: &Schedule, hook: &mut impl Hook) -> Flow {
        if self.judged.is_none() {
            self.requirements.check(&state.transaction, world, hook)?;
            self.find_cases(state, world);
            self.index_changes(state, world.entities.slots());
        }
        while let Some(&(rule, _)) = self.cases.get(*self.judged.get_or_insert(0)) {
            let rule = schedule.rule(rule);
            hook.watch_rule(rule, |hook| self.judge_by(rule, state, world, hook))?;
        }
        self.judged = None;
        Ok(())
    }

    /// Indexes the changes that `Previous` looks up. A traced try also indexes the changes of every output that an
    /// invariant names, to blame them if the invariant breaks.
    fn index_changes(&self, state: &mut TickState, slots: usize) {
        let is_named = |&output: &u32| !self.by_output[output as usize].is_empty();
        let index = |output: u32| state.transaction.index_changes(output, slots);
        match state.facts.is_traced {
            true => (0..self.by_output.len() as u32).filter(is_named).for_each(index),
            false => self.remembered.iter().copied().for_each(index),
        }
    }

    /// Judges the next cases, up to the last one for `rule`.
    fn judge_by(&mut self, rule: &Rule, state: &mut TickState, world: &World, hook: &mut impl Hook) -> Flow {
        let judged = self.judged.get_or_insert(0);
        let end = self.cases.partition_point(|case| case.0 <= rule.bound.number);
        while *judged < end {
            let cases = &self.cases[*judged..end.min(*judged + hook.call_allowance()? as usize)];
            self.calls.start_list(0);
            self.calls.causes.extend(cases.iter().map(|&(_, entity)| Stamp::root(entity, Origin::Call, 0)));
            self.calls.len = cases.len() as u32;
            hook.call(state, world, rule, &self.calls)?;
            hook.spend(self.calls.len);
            *judged += cases.len();
        }
        Ok(())
    }

    fn find_cases(&mut self, state: &TickState, world: &World) {
        self.cases.clear();
        let mut add = |output: u32, entity: Entity| {
            if world.entities.is_alive(entity) {
                self.by_output[output as usize].iter().for_each(|&rule| self.cases.push((rule, entity)));
            }
        };
        let is_named = |output: u32| !self.by_output[output as usize].is_empty();
        for (output, changes) in state.transaction.changes().filter(|&(output, _)| is_named(output)) {
            // Skips an output that a host's spawn has lost within the tick, since that output was never published.
            let has = |entity: Entity| world.stores[output as usize].table.contains(entity.slot());
            let is_published = |&entity: &Entity| !world.newborn.contains(entity.slot()) || has(entity);
            changes.entities().filter(is_published).for_each(|entity| add(output, entity));
        }
        for output in world.given.iter().filter(|&output| is_named(output)) {
            world.stores[output as usize].births(&world.entities).for_each(|entity| add(output, entity));
        }
        self.sorter.sort(&mut self.cases, |(rule, entity)| u64::from(rule) << 32 | u64::from(entity.slot()));
        self.cases.dedup();
    }
}
