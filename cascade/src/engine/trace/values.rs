//! The outputs that each call of a tick took and left. They must be cloned, so they are kept only for an inspector.

use std::ops::Range;

use hashbrown::HashMap;

use crate::{
    Entity, Schema,
    base::Stamp,
    engine::{Rule, TickState, derived},
    facts::{Calls, Plan},
    schema::{Access, Usage},
    storage::{Borrowed, Rows, Stacks},
    world::World,
};

/// The most values that a tick keeps of one entity's output, which may be large and edited by very many calls.
const VERSIONS: u32 = 256;

#[derive(Default)]
pub(crate) struct Values {
    pub is_on: bool,
    /// By the call's position in the trace.
    pub calls: HashMap<usize, CallValues>,
    /// Oldest first.
    pub derived: Vec<DerivedCall>,
    /// By output and subject, the positions of the calls in `derived`.
    pub derived_for: HashMap<(u32, Entity), Vec<usize>>,
    /// The position of the first derived call whose result has not been written.
    unwritten: usize,
    taken: Vec<(u32, Entity, Version)>,
    clones: Stacks,
    /// By output and entity, the row of the newest clone and the number of clones.
    newest: HashMap<(u32, Entity), (usize, u32)>,
}

/// An entity's output at one moment.
#[derive(Clone, Copy)]
pub(crate) enum Version {
    Absent,
    Kept(usize),
    PastTheLimit,
}

pub(crate) struct CallValues {
    taken: Range<usize>,
    /// The subject's output before and after a call that writes one.
    pub written: Option<[Version; 2]>,
}

pub(crate) struct DerivedCall {
    pub rule: u32,
    pub entity: Entity,
    pub step: usize,
    /// How many calls of non-derived rules the tick had made.
    pub calls_before: usize,
    pub values: CallValues,
}

impl Values {
    pub(super) fn clear(&mut self) {
        self.calls.clear();
        self.derived.clear();
        self.derived_for.clear();
        self.unwritten = 0;
        self.taken.clear();
        self.clones.clear();
        self.newest.clear();
    }

    /// The outputs that a call took, except the output that it writes.
    pub fn taken(&self, call: &CallValues) -> &[(u32, Entity, Version)] {
        &self.taken[call.taken.clone()]
    }

    pub fn get(&self, output: u32, row: usize) -> Borrowed<'_> {
        self.clones.get(output, row)
    }

    fn keep(&mut self, output: u32, entity: Entity, value: Option<Borrowed<'_>>) -> Version {
        let Some(value) = value else { return Version::Absent };
        let (row, count) = self.newest.entry((output, entity)).or_default();
        if *count == VERSIONS {
            return Version::PastTheLimit;
        } else if *count == 0 || !self.clones.get(output, *row).is_identical(value) {
            (*row, *count) = (self.clones.push(output, entity, value), *count + 1);
        }
        Version::Kept(*row)
    }

    fn take(&mut self, world: &World, output: u32, entity: Entity) {
        let version = self.keep(output, entity, committed(world, output, entity));
        self.taken.push((output, entity, version));
    }

    /// Notes the outputs that a rule takes of its subject, except the output that it writes.
    fn take_params(&mut self, world: &World, rule: u32, entity: Entity) -> Range<usize> {
        let (linked, start) = (&world.schema.rules[rule as usize], self.taken.len());
        for_each_param(&world.schema, linked.rule.signature, &mut |output| {
            if output != linked.output {
                self.take(world, output, entity);
            }
        });
        start..self.taken.len()
    }

    /// Notes the outputs of a batch's members, whose positions in the trace start at `first`.
    pub(super) fn note_members(&mut self, world: &World, rule: u32, calls: &Calls, first: usize) {
        for (position, member) in (first..).zip(&calls.causes[..calls.len as usize]) {
            let taken = self.take_params(world, rule, member.entity);
            self.calls.insert(position, CallValues { taken, written: None });
        }
    }

    #[inline(never)]
    pub(in crate::engine) fn before_call(
        &mut self,
        state: &mut TickState,
        world: &World,
        rule: &Rule,
        entity: Entity,
    ) -> CallValues {
        let before = rule.writes.map(|writes| self.keep(writes.output, entity, running(state, world, rule, entity)));
        CallValues { taken: self.take_params(world, rule.bound.number, entity), written: before.map(|it| [it; 2]) }
    }

    #[inline(never)]
    pub(in crate::engine) fn after_call(
        &mut self,
        state: &mut TickState,
        world: &World,
        (rule, entity, position): (&Rule, Entity, usize),
        mut call: CallValues,
    ) {
        if let (Some(writes), Some([_, after])) = (rule.writes, &mut call.written) {
            let (output, has_table) = (writes.output, state.lender.table(rule.writes).is_some());
            let Plan { updated, created, .. } = &mut state.outbox.plans[output as usize];
            // If the committer has been lent a table, `updated` holds previous values and not planned ones.
            let planned = last_of(created.rows(), entity).or(last_of(updated.rows(), entity).filter(|_| !has_table));
            *after = match planned {
                _ if state.outbox.removals.get_mut().last() == Some(&(output, entity)) => Version::Absent,
                Some(_) => self.keep(output, entity, planned),
                None => self.keep(output, entity, running(state, world, rule, entity)),
            };
        }
        self.calls.insert(position, call);
    }

    /// Notes a derived rule's calls for these subjects. The world must already hold what each call has read.
    #[inline(never)]
    pub(in crate::engine) fn note_derived(
        &mut self,
        world: &World,
        rule: u32,
        subjects: &[Stamp],
        (step, calls_before): (usize, usize),
    ) {
        let linked = &world.schema.rules[rule as usize];
        let looked_up = derived::state_outputs(&world.schema, linked);
        let tags = Vec::from_iter(looked_up.into_iter().map(|it| (it, derived::tag(&world.schema, linked, it))));
        for &Stamp { entity, .. } in subjects {
            let start = self.take_params(world, rule, entity).start;
            let mut keys = Vec::from_iter(world.reads.of(linked.output).keys_of(entity.slot()));
            keys.sort_unstable();
            keys.dedup();
            for &(output, tag) in &tags {
                let slots = keys.iter().filter_map(|&key| tag.slot_of(key));
                for slot in slots.filter(|&slot| world.stores[output as usize].table.contains(slot)) {
                    self.take(world, output, world.entities.in_slot(slot));
                }
            }
            let before = self.keep(linked.output, entity, committed(world, linked.output, entity));
            let values = CallValues { taken: start..self.taken.len(), written: Some([before; 2]) };
            self.derived_for.entry((linked.output, entity)).or_default().push(self.derived.len());
            self.derived.push(DerivedCall { rule, entity, step, calls_before, values });
        }
    }

    /// Notes the results of derived calls, which are about to be written.
    #[inline(never)]
    pub(in crate::engine) fn note_results(&mut self, output: u32, plan: &mut Plan, removals: &[(u32, Entity)]) {
        let planned = plan.updated.rows().iter().chain(plan.created.rows().iter());
        let planned = planned.map(|(entity, value)| (entity, Some(value)));
        for (entity, value) in planned.chain(removals.iter().map(|&(_, entity)| (entity, None))) {
            let version = self.keep(output, entity, value);
            let call = self.derived_for.get(&(output, entity)).and_then(|calls| calls.last());
            // An entity that is no subject any more loses the output without a call.
            if let Some(&call) = call.filter(|&&call| call >= self.unwritten)
                && let Some([_, after]) = &mut self.derived[call].values.written
            {
                *after = version;
            }
        }
        self.unwritten = self.derived.len();
    }
}

/// The value in the last row, if that is the entity's.
fn last_of(rows: &Rows<Entity>, entity: Entity) -> Option<Borrowed<'_>> {
    rows.len().checked_sub(1).filter(|&row| rows.head(row) == entity).map(|row| rows.value(row))
}

fn committed(world: &World, output: u32, entity: Entity) -> Option<Borrowed<'_>> {
    world.stores[output as usize].table.get(entity.slot())
}

/// The subject's value of the output that a committer writes, wherever that is while the committer runs.
fn running<'a>(state: &'a mut TickState, world: &'a World, rule: &Rule, entity: Entity) -> Option<Borrowed<'a>> {
    let lent = state.lender.running(rule.writes, state.outbox.edits.get_mut()).and_then(|running| running(entity));
    lent.unwrap_or_else(|| committed(world, rule.writes?.output, entity))
}

/// Calls `visit` with each output whose current value a rule takes of its subject.
fn for_each_param(schema: &Schema, accesses: &[Access], visit: &mut impl FnMut(u32)) {
    for access in accesses {
        match access {
            Access::Many([_, Access::Everyone | Access::Past]) => {}
            Access::Type(Usage::Holds | Usage::MayHold, info) => {
                visit(schema.number_of(info).expect("it is linked") as u32);
            }
            access => for_each_param(schema, access.parts(), visit),
        }
    }
}
