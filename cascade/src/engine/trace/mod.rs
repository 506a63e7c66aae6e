//! All that happened in one try at a tick: what explains an error, a mutation or an event.
//!
//! A fact does not store its cause. A traced try makes one call at a time, and notes the next serial before each call.
//! So a fact's serial identifies the call that made it, and that call has the cause.

mod tracer;
mod tracing;
#[cfg_attr(not(feature = "inspector"), expect(dead_code, reason = "only the inspector reads the values"))]
mod values;

use std::{cell::OnceCell, iter, ops::Range, time::Duration};

use hashbrown::{HashMap, HashSet};

pub(super) use self::tracing::Tracing;
pub(super) use tracer::Tracer;
#[cfg(feature = "inspector")]
pub(crate) use values::{CallValues, Version};

use super::TickReport;
use crate::{
    Entity, Schema, WaitingStack,
    base::{Bitset, NONE, Order, Origin, Stamp},
    facts::{Archive, Fate, Modification},
    schema::RuleKind,
    storage::{Borrowed, Stacks},
};

/// A fact of a trace: the number of its type, and its row.
pub(crate) type Place = (u32, u32);

/// The trace is recorded in flat lists, which keep their memory from tick to tick. The first query builds the maps.
pub(crate) struct Trace {
    /// Filled when the try ends.
    pub facts: Archive,
    pub calls: Vec<TracedCall>,
    /// By serial, the causes of what a batch made on its members.
    pub(super) member_causes: HashMap<u32, Stamp>,
    /// By rising serial, the cause of each fact that no call made: a `Changed`, or a fact of a resumed stack.
    made_by_engine: Vec<(u32, Option<Stamp>)>,
    /// By serial, the step of each fact that the engine made, deferred or took off a stack. Others have [`NONE`].
    steps: Vec<u32>,
    /// For each late frame, the number of its first input and its first step.
    pub(super) late_frames: Vec<(u32, u32)>,
    /// Why each derived call was made, and the derived outputs that a changed resource has made dirty as a whole.
    pub dependencies: Vec<Dependency>,
    pub rederived: Vec<u32>,
    /// The derived calls that were made, by rule and subject.
    pub derived_calls: Vec<(u32, Entity)>,
    /// By root, how many bytes the root has led to, and the cause of the latest of them.
    pub(super) bytes: HashMap<u32, (u64, Stamp)>,
    pub values: values::Values,
    pub resumed: Vec<Resumed>,
    pub(super) closings: Vec<Closing>,
    /// For each step that has ended, how many calls had been made.
    pub(super) step_ends: Vec<usize>,
    pub spawns: Vec<Stamp>,
    /// The step, output and entity of each bundle's value that rules could see.
    pub(super) revealed: Vec<(usize, u32, Entity)>,
    /// Oldest first. Only if the host has turned tracing on.
    pub(super) holding_changes: Vec<HoldingChange>,
    /// By rule, in the order in which they first ran. Only if the host has turned tracing on.
    pub costs: Vec<Cost>,
    /// The outputs of the host's spawns, which rules could read although they are published as new.
    pub given: HashSet<(u32, Entity)>,
    /// By output and entity, the row in `overwritten` of each overwrite that was applied.
    overwrites: HashMap<(u32, Entity), usize>,
    overwritten: Stacks,
    /// The calls that an earlier try had blamed, by rule and subject.
    pub blamed_calls: Vec<(u32, Entity)>,
    /// The slots of the entities whose root calls a budget has left out.
    pub over_budget: Bitset,
    /// The inputs that came after the tick began, by type.
    pub late: Vec<(u32, Entity)>,
    /// Only if the host has turned tracing on.
    pub report: Option<TickReport>,
    /// By output and entity, the position of each of the tick's mutations among those of its output.
    pub mutations: OnceCell<HashMap<(u32, Entity), usize>>,
    places: OnceCell<Places>,
    fates: OnceCell<Fates>,
    subjects: OnceCell<Subjects>,
}

/// A call that was made. Each member of a batch also has an entry, before the entry of the batch's own call.
#[derive(Clone, Copy)]
pub(crate) struct TracedCall {
    pub rule: u32,
    /// The call's subject, stamped with the root and serial of the call's cause.
    pub cause: Stamp,
    /// The call made every serial from this one up to the next call's `first_serial`.
    pub first_serial: u32,
}

/// A change has made a derived call dirty.
#[derive(Clone, Copy)]
pub(crate) struct Dependency {
    /// The derived output, and the subject's slot.
    pub target: (u32, u32),
    pub source: Source,
}

/// A waiting stack has got its answer.
pub(crate) struct Resumed {
    pub stack: WaitingStack,
    pub answer: Stamp,
    /// The serials of the stack's facts and stops.
    serials: Range<u32>,
}

/// The facts of one type became visible, up to a serial.
#[derive(Clone, Copy)]
pub(super) struct Closing {
    pub fact: u32,
    pub step: usize,
    pub last_serial: u32,
    /// How many calls had been made.
    pub calls: usize,
}

/// A step gave an entity an output, or removed one.
#[derive(Clone, Copy)]
pub(super) struct HoldingChange {
    pub step: usize,
    pub output: u32,
    pub entity: Entity,
    pub holds: bool,
}

pub(crate) struct Cost {
    pub rule: u32,
    pub calls: u64,
    pub time: Duration,
}

/// Finds a fact by its stamp.
#[derive(Default)]
struct Places {
    by_serial: Vec<Place>,
    /// By a root's number: the timers and reactions, the inputs, and the positions of the root calls.
    timers: Vec<Place>,
    inputs: Vec<Place>,
    root_calls: Vec<u32>,
}

#[derive(Default)]
struct Fates {
    by_order: HashMap<Order, Fate>,
    /// For a fact, each modifier that returned a value for it, with the row of the value that the modifier was given.
    modifications: HashMap<Order, Vec<(u32, u32)>>,
    /// For a fact, the positions in `dropped` of the duplicates that collapsed into it.
    duplicates: HashMap<Order, Vec<usize>>,
}

/// An output that has changed, and its entity. The entity is `None` if the output changed on very many.
pub(crate) type Source = (u32, Option<Entity>);

#[derive(Default)]
struct Subjects {
    /// By fact and entity, the rows, oldest first.
    rows: HashMap<(u32, Entity), Vec<u32>>,
    /// By rule and subject, the positions of the calls.
    calls: HashMap<(u32, Entity), Vec<usize>>,
    /// By fact.
    closings: HashMap<u32, Vec<Closing>>,
    spawns: HashMap<Entity, Stamp>,
    derived_calls: HashSet<(u32, Entity)>,
    /// By derived output and slot, the changes behind its calls, without repeats.
    sources: HashMap<(u32, u32), Vec<Source>>,
    /// By output and entity, oldest first.
    holding_changes: HashMap<(u32, Entity), Vec<HoldingChange>>,
}

const NOWHERE: Place = (NONE, NONE);

fn set<T: Copy>(list: &mut Vec<T>, position: usize, value: T, missing: T) {
    list.resize(list.len().max(position + 1), missing);
    list[position] = value;
}

impl Trace {
    pub(super) fn new(schema: &Schema) -> Self {
        let (calls, member_causes, closings, step_ends, spawns, costs, given, blamed_calls, late) = Default::default();
        let (facts, report, (places, fates, subjects)) = (Archive::new(schema), None, Default::default());
        Self {
            facts,
            calls,
            member_causes,
            made_by_engine: Vec::new(),
            steps: Vec::new(),
            late_frames: Vec::new(),
            dependencies: Vec::new(),
            rederived: Vec::new(),
            derived_calls: Vec::new(),
            bytes: HashMap::new(),
            values: Default::default(),
            resumed: Vec::new(),
            closings,
            step_ends,
            spawns,
            revealed: Vec::new(),
            holding_changes: Vec::new(),
            costs,
            given,
            overwrites: HashMap::new(),
            overwritten: Stacks::default(),
            blamed_calls,
            over_budget: Default::default(),
            late,
            report,
            mutations: OnceCell::new(),
            places,
            fates,
            subjects,
        }
    }

    pub(super) fn clear(&mut self) {
        self.facts.clear();
        self.calls.clear();
        self.member_causes.clear();
        self.made_by_engine.clear();
        self.steps.clear();
        self.late_frames.clear();
        self.dependencies.clear();
        self.rederived.clear();
        self.derived_calls.clear();
        self.bytes.clear();
        self.values.clear();
        self.resumed.clear();
        self.closings.clear();
        self.step_ends.clear();
        self.spawns.clear();
        self.revealed.clear();
        self.holding_changes.clear();
        self.costs.clear();
        self.given.clear();
        self.overwrites.clear();
        self.overwritten.clear();
        self.blamed_calls.clear();
        self.over_budget.clear();
        self.late.clear();
        self.report = None;
        (self.mutations, self.places, self.fates, self.subjects) = Default::default();
    }

    /// Notes the step in which rules can read `fact`, where that does not follow from the call that made it.
    pub(super) fn note_step(&mut self, fact: Stamp, step: u32) {
        set(&mut self.steps, fact.serial as usize, step, NONE);
    }

    fn noted_step(&self, serial: u32) -> Option<usize> {
        self.steps.get(serial as usize).filter(|&&step| step != NONE).map(|&step| step as usize)
    }

    /// The cause of a fact, if the engine made it.
    fn engine_cause(&self, fact: Stamp) -> Option<Option<Stamp>> {
        let position = self.made_by_engine.binary_search_by_key(&fact.serial, |&(serial, _)| serial).ok()?;
        Some(self.made_by_engine[position].1)
    }

    /// Notes a `Changed` fact for this step. `cause` is `None` if the change is the host's spawn or overwrite.
    pub(super) fn note_change(&mut self, fact: Stamp, cause: Option<Stamp>, step: u32) {
        self.made_by_engine.push((fact.serial, cause));
        self.note_step(fact, step);
    }

    #[inline]
    pub(super) fn note_bytes(&mut self, cause: Stamp, bytes: u64) {
        if bytes > 0 {
            let tally = self.bytes.entry(cause.root).or_insert((0, cause));
            *tally = (tally.0 + bytes, cause);
        }
    }

    pub(super) fn note_resumed(&mut self, stack: WaitingStack, answer: Stamp, serials: Range<u32>) {
        self.made_by_engine.extend(serials.clone().map(|serial| (serial, Some(answer))));
        self.resumed.push(Resumed { stack, answer, serials });
    }

    /// Whether a fact of the stack has had its step.
    pub fn has_begun(&self, resumed: &Resumed) -> bool {
        resumed.serials.clone().any(|serial| self.noted_step(serial).is_some())
    }

    pub(super) fn note_overwrite(&mut self, (output, entity, value): (u32, Entity, Borrowed<'_>)) {
        self.overwrites.insert((output, entity), self.overwritten.push(output, entity, value));
    }

    /// The value that the host gave the entity's output before the first step.
    pub fn overwrite(&self, output: u32, entity: Entity) -> Option<Borrowed<'_>> {
        self.overwrites.get(&(output, entity)).map(|&row| self.overwritten.get(output, row))
    }

    pub fn stamp(&self, (fact, row): Place) -> Stamp {
        self.facts.rows(fact).head(row as usize)
    }

    pub fn value(&self, (fact, row): Place) -> Borrowed<'_> {
        self.facts.rows(fact).value(row as usize)
    }

    /// Every fact, whatever its fate, in no order.
    pub fn all_facts(&self) -> impl Iterator<Item = (Place, Stamp)> {
        let rows =
            |fact: u32| (0..).zip(self.facts.rows(fact).heads().iter()).map(move |(row, stamp)| ((fact, row), stamp));
        self.facts.facts().flat_map(rows)
    }

    fn places(&self, schema: &Schema) -> &Places {
        self.places.get_or_init(|| {
            let mut places = Places::default();
            for (place, stamp) in self.all_facts() {
                match (stamp.is_root(), stamp.origin()) {
                    (false, _) => set(&mut places.by_serial, stamp.serial as usize, place, NOWHERE),
                    (true, Origin::Input) => set(&mut places.inputs, stamp.root_number(), place, NOWHERE),
                    (true, _) => set(&mut places.timers, stamp.root_number(), place, NOWHERE),
                }
            }
            for (position, call) in (0..).zip(&self.calls) {
                if call.cause.is_root_call() && schema.rules[call.rule as usize].kind != RuleKind::Invariant {
                    set(&mut places.root_calls, call.cause.root_number(), position, NONE);
                }
            }
            places
        })
    }

    /// `None` unless the stamp is a fact's.
    pub fn find(&self, schema: &Schema, stamp: Stamp) -> Option<Place> {
        let places = self.places(schema);
        let place = match (stamp.is_root(), stamp.origin()) {
            (false, _) => places.by_serial.get(stamp.serial as usize),
            (true, Origin::Input) => places.inputs.get(stamp.root_number()),
            (true, Origin::Timer) => places.timers.get(stamp.root_number()),
            (true, Origin::Call | Origin::Spawn) => None,
        };
        place.copied().filter(|&place| place != NOWHERE)
    }

    /// The position of the call that made `stamp`, or of the root call that `stamp` stands for. `None` for a queued
    /// fact, and for a fact that the engine made.
    pub fn call_of(&self, schema: &Schema, stamp: Stamp) -> Option<usize> {
        match stamp.is_root() {
            false => self.engine_cause(stamp).is_none().then(|| self.maker_of(stamp)),
            true => stamp.is_root_call().then(|| self.places(schema).root_calls[stamp.root_number()] as usize),
        }
    }

    fn maker_of(&self, stamp: Stamp) -> usize {
        self.calls.partition_point(|call| call.first_serial <= stamp.serial) - 1
    }

    /// The step of the call at this position.
    pub fn step_of_call(&self, call: usize) -> usize {
        self.step_ends.partition_point(|&end| end <= call)
    }

    /// The step in which rules could read a fact.
    pub fn step_of_fact(&self, schema: &Schema, stamp: Stamp) -> usize {
        if stamp.is_root() && stamp.origin() == Origin::Input {
            let frames = self.late_frames.partition_point(|&(first, _)| first as usize <= stamp.root_number());
            return self.late_frames[..frames].last().map_or(0, |&(_, step)| step as usize);
        }
        let is_committer = |call: usize| schema.rules[self.calls[call].rule as usize].kind.is_committer();
        let after_call = |call: usize| self.step_of_call(call) + usize::from(is_committer(call));
        self.noted_step(stamp.serial).or_else(|| self.call_of(schema, stamp).map(after_call)).unwrap_or(0)
    }

    /// The fact or root call that caused `stamp`. A root has none.
    pub fn parent(&self, stamp: Stamp) -> Option<Stamp> {
        if let Some(cause) = self.engine_cause(stamp) {
            return cause;
        }
        let of_call = || self.calls[self.maker_of(stamp)].cause;
        (!stamp.is_root()).then(|| self.member_causes.get(&stamp.serial).copied().unwrap_or_else(of_call))
    }

    /// From `stamp` back to its root.
    pub fn chain(&self, stamp: Stamp) -> impl Iterator<Item = Stamp> {
        iter::successors(Some(stamp), |&stamp| self.parent(stamp))
    }

    /// Gives the number of rules on the chain to a fact, within the step that is running or has just ended.
    pub(super) fn depths_in_last_step(&self) -> impl Fn(Stamp) -> u32 {
        let start = self.step_ends.iter().rev().copied().find(|&end| end < self.calls.len()).unwrap_or(0);
        let calls = &self.calls[start..];
        let depth_of = move |depths: &[u32], stamp: Stamp| {
            let later = calls[..depths.len()].partition_point(|call| call.first_serial <= stamp.serial);
            later.checked_sub(1).map_or(0, |maker| depths[maker])
        };
        let mut depths = Vec::with_capacity(calls.len());
        calls.iter().for_each(|call| depths.push(depth_of(&depths, call.cause) + 1));
        move |stamp| depth_of(&depths, stamp)
    }

    fn fates(&self) -> &Fates {
        self.fates.get_or_init(|| {
            let mut fates = Fates::default();
            for (position, dropped) in self.facts.dropped.iter().enumerate() {
                fates.by_order.insert(dropped.stamp.order(), dropped.fate);
                if let Fate::Duplicate(survivor) = dropped.fate {
                    fates.duplicates.entry(survivor.order()).or_default().push(position);
                }
            }
            for &Modification { stamp, rule, before } in &self.facts.originals.log {
                fates.modifications.entry(stamp.order()).or_default().push((rule, before));
            }
            fates
        })
    }

    /// Each modifier that returned a value for the fact, in order, with the value that the modifier was given.
    pub fn modifications_of(&self, place: Place) -> impl Iterator<Item = (u32, Borrowed<'_>)> {
        let modifications = self.fates().modifications.get(&self.stamp(place).order()).into_iter().flatten();
        modifications
            .filter_map(move |&(rule, row)| Some((rule, self.facts.originals.get(place.0)?.value(row as usize))))
    }

    /// Why the fact did not count. `None` if it counted.
    pub fn fate(&self, stamp: Stamp) -> Option<Fate> {
        self.fates().by_order.get(&stamp.order()).copied()
    }

    /// The facts that collapsed into `stamp`, among the first `dropped` facts that did not count.
    pub fn duplicates_of(&self, stamp: Stamp, dropped: usize) -> impl Iterator<Item = Stamp> {
        let positions = self.fates().duplicates.get(&stamp.order()).into_iter().flatten();
        positions.take_while(move |&&position| position < dropped).map(|&position| self.facts.dropped[position].stamp)
    }

    fn subjects(&self) -> &Subjects {
        self.subjects.get_or_init(|| {
            let mut subjects = Subjects::default();
            self.all_facts()
                .for_each(|((fact, row), stamp)| subjects.rows.entry((fact, stamp.entity)).or_default().push(row));
            for (&(fact, _), rows) in &mut subjects.rows {
                rows.sort_by_cached_key(|&row| self.stamp((fact, row)).order());
            }
            for (position, call) in self.calls.iter().enumerate() {
                subjects.calls.entry((call.rule, call.cause.entity)).or_default().push(position);
            }
            self.closings.iter().for_each(|&closing| subjects.closings.entry(closing.fact).or_default().push(closing));
            self.dependencies.iter().for_each(|it| subjects.sources.entry(it.target).or_default().push(it.source));
            for sources in subjects.sources.values_mut() {
                sources.sort_unstable();
                sources.dedup();
            }
            subjects.derived_calls.extend(self.derived_calls.iter().copied());
            subjects.spawns.extend(self.spawns.iter().map(|&stamp| (stamp.entity, stamp)));
            for &change in &self.holding_changes {
                subjects.holding_changes.entry((change.output, change.entity)).or_default().push(change);
            }
            subjects
        })
    }

    /// The entity's facts of one type, oldest first, whatever their fate.
    pub fn facts_of(&self, fact: u32, entity: Entity) -> impl Iterator<Item = Place> {
        self.subjects().rows.get(&(fact, entity)).into_iter().flatten().map(move |&row| (fact, row))
    }

    /// The positions of a rule's calls for an entity.
    pub fn calls_for(&self, rule: u32, entity: Entity) -> &[usize] {
        self.subjects().calls.get(&(rule, entity)).map_or(&[], Vec::as_slice)
    }

    /// The changes behind the calls of a derived output for an entity. `None` stands for very many entities.
    pub fn sources_of(&self, output: u32, entity: Entity) -> &[Source] {
        self.subjects().sources.get(&(output, entity.slot())).map_or(&[], Vec::as_slice)
    }

    /// Whether a derived rule was called for the entity.
    pub fn has_derived(&self, rule: u32, entity: Entity) -> bool {
        self.subjects().derived_calls.contains(&(rule, entity))
    }

    pub fn spawn_of(&self, entity: Entity) -> Option<Stamp> {
        self.subjects().spawns.get(&entity).copied()
    }

    /// Whether the entity had the output when `step` began, if an earlier step gave or removed it.
    pub fn held_before(&self, step: usize, output: u32, entity: Entity) -> Option<bool> {
        let changes = self.subjects().holding_changes.get(&(output, entity))?;
        changes.iter().rfind(|change| change.step < step).map(|change| change.holds)
    }

    /// Whether the output was in the bundle of an entity that `step` spawned.
    pub fn was_born_with(&self, step: usize, output: u32, entity: Entity) -> bool {
        match self.revealed.iter().any(|&(revealed_in, ..)| revealed_in == step) {
            true => self.revealed.contains(&(step, output, entity)),
            // No newborn got a fact, so no committer gave one an output.
            false => self.held_before(step + 1, output, entity) == Some(true),
        }
    }

    /// Whether a fact had closed, in the same step, when the call at this position was made.
    pub fn was_visible(&self, schema: &Schema, place: Place, call: usize) -> bool {
        let Some(closings) = self.subjects().closings.get(&place.0) else { return false };
        let (serial, step) = (self.stamp(place).serial, self.step_of_fact(schema, self.stamp(place)));
        let closing =
            closings.get(closings.partition_point(|closing| (closing.step, closing.last_serial) < (step, serial)));
        closing.is_some_and(|closing| closing.calls <= call && closing.step == self.step_of_call(call))
    }
}
