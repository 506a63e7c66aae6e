//! Turns a step's changes into the `Changed` facts that trigger `on_change` rules in the next step.

use super::{
    Hook, Rule, TickState,
    derived::{DerivedRules, Moment},
    hook::Plain,
    overwrites::{self, Applied},
    queue::Roots,
    schedule::Read,
    select::has_output,
    trace::Trace,
};
use crate::{
    Entity, Schema,
    base::{AtHand, Cells, Origin, Panics, ScratchMap, Sorter, Stamp, is_present},
    facts::{Calls, Outbox, counts_bytes},
    schema::{DESTROY, Kind, Policy, React, Usage},
    storage::Borrowed,
    world::World,
};

#[derive(Default)]
pub(super) struct Changes {
    /// By output. Empty if no rule has `on_change`.
    watched: Vec<Option<Watched>>,
    /// Kept for their capacity.
    outputs: Vec<u32>,
    writes: Vec<(Entity, Write)>,
    sorter: Sorter<(Entity, Write)>,
    newest: ScratchMap,
}

/// An output whose changes some rule wants.
#[derive(Default)]
struct Watched {
    /// The output's `Changed` fact, and the function that makes one. `None` if rules only want the changes of derived
    /// outputs that follow from this output.
    change: Option<(u32, React)>,
    /// Whether a rule takes the output's `Previous`, and whether a rule can see that an entity has lost the output.
    wants_values: bool,
    wants_removals: bool,
    /// The causes of the calls that the output's committers have made in the running step.
    causes: Vec<Stamp>,
}

/// Some overwrites, with the roots that hold their values.
type Overwrites<'a> = (&'a Roots, &'a [Applied]);

/// What a step has planned for an entity, with the row in the plan. If an entity has several, the last one counts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Write {
    Update(u32),
    Create(u32),
    Remove,
}

/// The outputs whose changes some rule wants, each with its fact.
pub(super) fn watched_outputs(schema: &Schema) -> impl Iterator<Item = (u32, u32, React)> {
    (0..).zip(schema.facts()).filter_map(|(fact, linked)| match linked.info.kind {
        Kind::Change(output, methods) => Some((schema.number_of(output)? as u32, fact, methods.make)),
        _ => None,
    })
}

impl Changes {
    pub fn new(schema: &Schema, derived: &DerivedRules) -> Self {
        let (mut watched, mut outputs) = (Vec::new(), vec![None; schema.fact_count]);
        for (output, fact, make) in watched_outputs(schema) {
            watched.resize_with(schema.output_count, || None);
            outputs[fact as usize] = Some(output);
            watched[output as usize] = Some(Watched { change: Some((fact, make)), ..Watched::default() });
        }
        derived.outputs_with_causes().for_each(|output| _ = watched[output as usize].get_or_insert_default());
        for ports in schema.rules.iter().map(|rule| schema.ports_of(rule)) {
            for port in ports.iter().filter(|port| port.usage.is_of_fact()) {
                let Some(output) = outputs[port.index as usize] else { continue };
                let watched = watched[output as usize].as_mut().expect("it has just been added");
                watched.wants_values |= port.usage != Usage::Trigger;
                watched.wants_removals |= watched.wants_values
                    || !ports.iter().any(|port| port.usage == Usage::Holds && port.index == output);
            }
        }
        Self { watched, ..Self::default() }
    }

    /// Notes the calls that a committer of the watched `output` has made.
    #[inline(never)]
    pub fn note_calls(&mut self, output: u32, state: &mut TickState, world: &World, rule: &Rule, calls: &Calls) {
        let watched = self.watched[output as usize].as_mut().expect("the output is watched");
        let (facts, causes) = (&state.facts, calls.causes(&state.facts.lists));
        // These calls are all of one rule, so if that rule takes `&mut S`, no call has created or removed an `S`.
        let running = state.lender.running(rule.writes, state.outbox.edits.get_mut()).filter(|_| rule.has_trigger);
        let reads = if rule.has_trigger { &rule.needs.reads[..] } else { &[] };
        for range in calls.ranges() {
            for index in range {
                let cause = causes.get(index as usize);
                let has_fact =
                    |(read, rows): (&Read, &Vec<u32>)| read.usage != Usage::One || is_present(rows[index as usize]);
                let holds = |&held: &u32| match &running {
                    Some(running) if held == output => running(cause.entity).flatten().is_some(),
                    _ => has_output(world, held, cause.entity.slot()),
                };
                if rule.takes(facts, calls.first_row + index)
                    && reads.iter().zip(&calls.reads).all(has_fact)
                    && rule.needs.holds.iter().all(holds)
                {
                    watched.causes.push(cause);
                }
            }
        }
    }

    /// Forgets a try that has stopped.
    pub fn clear(&mut self) {
        self.watched.iter_mut().flatten().for_each(|watched| watched.causes.clear());
        (self.outputs, self.writes, self.newest) = Default::default();
    }

    /// Gives the first step of a frame the host's changes: its spawns, if this is the tick's first step, and the
    /// `overwrites`, which are about to be written.
    #[inline]
    pub fn begin(&mut self, state: &mut TickState, world: &World, overwrites: Overwrites<'_>, hook: &mut impl Hook) {
        if !self.watched.is_empty() {
            self.add_host_changes(state, world, overwrites, hook.trace_mut());
        }
    }

    #[inline(never)]
    fn add_host_changes(
        &mut self,
        state: &mut TickState,
        world: &World,
        (roots, overwrites): Overwrites<'_>,
        mut trace: Option<&mut Trace>,
    ) {
        if world.given.is_empty() && overwrites.is_empty() {
            return;
        }
        let given = world.given.iter().filter(|_| state.step == 0);
        let outputs = given.chain(overwrites.iter().map(|overwrite| overwrite.target.0));
        self.outputs.extend(outputs.filter(|&output| self.watched[output as usize].is_some()));
        self.outputs.sort_unstable_by_key(|&output| std::cmp::Reverse(output));
        self.outputs.dedup();
        while let Some(output) = self.outputs.pop() {
            let overwrites = (roots, overwrites::of_output(overwrites, output));
            self.add_host_changes_of(output, state, world, overwrites, trace.as_deref_mut());
        }
    }

    fn add_host_changes_of(
        &mut self,
        output: u32,
        &mut TickState { ref mut facts, ref outbox, step, .. }: &mut TickState,
        world: &World,
        (roots, overwrites): Overwrites<'_>,
        mut trace: Option<&mut Trace>,
    ) {
        let (watched, store) =
            (self.watched[output as usize].as_ref().expect("it is watched"), &world.stores[output as usize]);
        let Some((fact, make)) = watched.change else { return };
        let is_marker = world.schema.outputs()[output as usize].info.policy() == Policy::Marker;
        let spawned = store.births(&world.entities).take_while(|_| step == 0);
        let entities = spawned.chain(overwrites.iter().map(|overwrite| overwrite.target.1));
        self.writes.extend(entities.map(|entity| (entity, Write::Create(0))));
        self.sorter.sort(&mut self.writes, |(entity, _)| entity.slot().into());
        self.writes.dedup();
        for (entity, _) in self.writes.drain(..) {
            let (held, overwrite) = (store.table.get(entity.slot()), overwrites::find(overwrites, (output, entity)));
            let next = overwrite.map(|overwrite| roots.overwrite(&world.schema, overwrite.position).2).or(held);
            // A spawn with an overwrite is one creation.
            let previous = held.filter(|_| step > 0 || !world.newborn.contains(entity.slot()));
            let at_hand = AtHand::Output(output, entity);
            if !is_marker && previous.zip(next).is_some_and(|(old, new)| Panics::handle(at_hand, || old.same(new))) {
                continue;
            }
            let spawn = Stamp::root(entity, Origin::Spawn, entity.slot());
            let stamp = outbox.stamp(entity, overwrite.map_or(spawn, Applied::root));
            let previous = previous.filter(|_| watched.wants_values || trace.is_some());
            let next = next.filter(|_| trace.is_some());
            Panics::handle(at_hand, || make(facts.inbox(fact), stamp, previous, next));
            trace.iter_mut().for_each(|trace| trace.note_change(stamp, None, step));
        }
    }

    /// The causes of the calls that the committers of `output` have made in this step. Empty unless it is watched.
    pub fn causes(&self, output: u32) -> &[Stamp] {
        self.watched.get(output as usize).and_then(Option::as_ref).map_or(&[], |watched| &watched.causes)
    }

    /// Makes the `Changed` facts for what a derived rule has planned, before the plan is written.
    pub fn add_derived(
        &mut self,
        output: u32,
        moment: Option<Moment>,
        TickState { facts, outbox: Outbox { plans, removals, serial, bytes, must_stop, .. }, step, .. }: &mut TickState,
        world: &World,
        cause_of: impl Fn(Entity) -> Option<Stamp>,
        mut trace: Option<&mut Trace>,
    ) {
        let Some(Some(watched @ &Watched { change: Some((fact, make)), .. })) =
            self.watched.get(output as usize).map(Option::as_ref)
        else {
            return;
        };
        let (plan, table) = (&mut plans[output as usize], &world.stores[output as usize].table);
        let written =
            plan.updated.rows().iter().chain(plan.created.rows().iter()).map(|(entity, next)| (entity, Some(next)));
        let removed = removals.get_mut().iter().filter(|_| watched.wants_removals).map(|&(_, entity)| (entity, None));
        for (entity, next) in written.chain(removed) {
            let (rows, step) = match moment {
                Some(Moment::BeforeStep) => (facts.inbox(fact), *step),
                Some(Moment::AfterStep) => (facts.for_next_step(fact), *step + 1),
                _ => return,
            };
            // A changed resource has no root, so its changes are stamped like the host's spawns.
            let cause = cause_of(entity).unwrap_or(Stamp::root(entity, Origin::Spawn, entity.slot()));
            *serial.get_mut() += 1;
            let stamp = Stamp { entity, root: cause.root, serial: serial.get() };
            let previous = table.get(entity.slot()).filter(|_| watched.wants_values || trace.is_some());
            let (at_hand, traced) = (AtHand::Output(output, entity), next.filter(|_| trace.is_some()));
            Panics::handle(at_hand, || make(rows, stamp, previous, traced));
            let is_hosts = cause.is_root() && cause.origin() == Origin::Spawn;
            if !is_hosts {
                let counted = Panics::handle(at_hand, || bytes.add_change([table.get(entity.slot()), next], step));
                trace.iter_mut().for_each(|trace| trace.note_bytes(cause, counted));
                *must_stop.get_mut() |= !bytes.is_within_limit();
            }
            trace.iter_mut().for_each(|trace| trace.note_change(stamp, (!is_hosts).then_some(cause), step));
        }
    }

    /// Before a step's write, makes the `Changed` facts for what the step has planned.
    #[inline]
    pub fn collect(&mut self, state: &mut TickState, world: &World, hook: &mut impl Hook) {
        if !self.watched.is_empty() {
            self.collect_planned(state, world, hook.trace_mut());
        }
    }

    #[inline(never)]
    fn collect_planned(&mut self, state: &mut TickState, world: &World, mut trace: Option<&mut Trace>) {
        self.outputs.extend(state.planned.iter().filter(|&&output| self.watched[output as usize].is_some()));
        if self.outputs.is_empty() {
            return;
        }
        self.outputs.sort_unstable_by_key(|&output| std::cmp::Reverse(output));
        self.outputs.dedup();
        _ = state.facts.group(DESTROY, state.outbox.slots(world), &mut Plain);
        while let Some(output) = self.outputs.pop() {
            self.collect_output(output, state, world, trace.as_deref_mut());
        }
    }

    fn collect_output(&mut self, output: u32, state: &mut TickState, world: &World, mut trace: Option<&mut Trace>) {
        let Self { watched, writes, sorter, newest, .. } = self;
        let (watched, slots) = (watched[output as usize].as_mut().expect("it is watched"), state.outbox.slots(world));
        let Some((fact, make)) = watched.change else { return watched.causes.clear() };
        let TickState { facts, outbox: Outbox { plans, removals, spawns, serial, bytes, must_stop, .. }, step, .. } =
            state;
        let (plan, table) = (&mut plans[output as usize], &world.stores[output as usize].table);
        let (updated, created) = (&*plan.updated.rows(), &*plan.created.rows());

        writes.extend((0..updated.len() as u32).map(|row| (updated.head(row as usize), Write::Update(row))));
        writes.extend((0..created.len() as u32).map(|row| (created.head(row as usize), Write::Create(row))));
        let removed = removals.get_mut().iter().filter(|&&(theirs, _)| theirs == output);
        writes.extend(removed.map(|&(_, entity)| (entity, Write::Remove)));
        sorter.sort(writes, |(entity, _)| entity.slot().into());

        watched.causes.extend(spawns.get_mut().iter().filter(|_| !created.is_empty()));
        newest.reserve(slots, usize::MAX);
        for (index, cause) in (0..).zip(&watched.causes) {
            let is_newer = |old: u32| is_present(old) && watched.causes[old as usize].order() > cause.order();
            newest.update(cause.entity.slot(), |old| if is_newer(old) { old } else { index });
        }

        let has_deaths = facts.column(DESTROY).len() > 0;
        let needs_values = watched.wants_values || trace.is_some() || counts_bytes(updated.shape());
        for &(entity, write) in writes.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last) {
            if has_deaths && facts.rows_of(DESTROY, entity).next().is_some() {
                continue;
            }
            let held = || table.get(entity.slot());
            let (mut previous, next): (Option<Borrowed<'_>>, _) = match write {
                Write::Remove if !watched.wants_removals || held().is_none() => continue,
                _ if !needs_values => (None, None),
                Write::Update(row) if plan.is_written => (Some(updated.value(row as usize)), held()),
                Write::Update(row) => (held(), Some(updated.value(row as usize))),
                Write::Create(row) => (None, Some(created.value(row as usize))),
                Write::Remove => (held(), None),
            };
            let (cause, at_hand) = (watched.causes[newest.get(entity.slot()) as usize], AtHand::Output(output, entity));
            *serial.get_mut() += 1;
            let stamp = Stamp { entity, root: cause.root, serial: serial.get() };
            let counted = Panics::handle(at_hand, || bytes.add_change([previous, next], *step));
            trace.iter_mut().for_each(|trace| trace.note_bytes(cause, counted));
            previous = previous.filter(|_| watched.wants_values || trace.is_some());
            let (rows, next) = (facts.for_next_step(fact), next.filter(|_| trace.is_some()));
            Panics::handle(at_hand, || make(rows, stamp, previous, next));
            trace.iter_mut().for_each(|trace| trace.note_change(stamp, Some(cause), *step + 1));
        }
        *must_stop.get_mut() |= !bytes.is_within_limit();
        newest.clear(watched.causes.len() as u32);
        watched.causes.clear();
        writes.clear();
    }
}
