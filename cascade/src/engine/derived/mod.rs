//! Keeps the derived outputs up to date.
//!
//! Each change [marks](marks) the calls that have read the changed value. An *update* then takes the derived rules in
//! the linker's order, makes their dirty calls, and writes the results, which may mark calls of later rules. A rule
//! that reads its own output takes several [waves](order), and any other rule takes one wave.

mod marks;
mod order;
#[cfg(feature = "serde")]
mod outside;
mod plan;
mod prefetch;
mod sources;

use std::{
    mem,
    panic::{self, AssertUnwindSafe},
};

#[cfg(feature = "serde")]
pub(super) use outside::{all, changes};
pub(super) use plan::{DerivedRules, facts_that_wait, state_outputs, tag};

use self::{
    marks::{Marker, Marks},
    order::Waves,
    plan::DerivedRule,
};
use super::{
    Cause, Changes, Flow, Hook, Rule, Schedule, TickState, Trace, UniqueCheck, commit,
    failure::{Culprits, Fault},
};
use crate::{
    Entity,
    base::{Bitset, NONE, Origin, Stamp},
    facts::Calls,
    world::{Key, World},
};

/// If a call has more reads than this, repeated reads are removed before they are stored.
const MANY_READS: usize = 32;

/// A chunk has at most this many calls, so that all that is prefetched for them fits in the cache.
const MOST_CALLS: u32 = 256;

/// When an update is made. That decides which step gets the update's `Changed` facts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    /// For the host's changes, before the first step of a frame.
    BeforeStep,
    AfterStep,
    /// For a load or a rebuild, which wake no rule.
    #[cfg(feature = "serde")]
    OutsideTick,
}

pub(super) struct Deriver {
    marks: Marks,
    waves: Waves,
    /// Set from the start of an update to its end, and so also while the update is paused.
    pub moment: Option<Moment>,
    /// The turn of the rule that is being updated, and whether this is the tick's first write of that rule's output.
    turn: Option<u32>,
    is_first_write: bool,
    /// The slots of the wave, in order, and how many of them have been taken for calls.
    wave: Vec<u32>,
    taken: usize,
    is_in_wave: bool,
    calls: Calls,
    /// The calls of the wave whose results do not count.
    dropped: Bitset,
    has_dropped: bool,
    faults: Vec<Fault>,
    /// Kept for their capacity.
    keys: Vec<Key>,
    panics: Vec<(usize, Cause)>,
}

/// What an update works with besides its own state.
pub(super) struct Update<'a> {
    pub state: &'a mut TickState,
    pub changes: &'a mut Changes,
    pub unique: &'a mut UniqueCheck,
    pub world: &'a mut World,
    pub schedule: &'a Schedule,
}

impl Deriver {
    pub fn new(rules: &DerivedRules) -> Self {
        Self {
            marks: Marks::new(rules),
            waves: Waves::default(),
            moment: None,
            turn: None,
            is_first_write: false,
            wave: Vec::new(),
            taken: 0,
            is_in_wave: false,
            calls: Calls::default(),
            dropped: Bitset::default(),
            has_dropped: false,
            faults: Vec::new(),
            keys: Vec::new(),
            panics: Vec::new(),
        }
    }

    /// A marker through which changes make calls dirty.
    #[inline]
    pub fn marker<'a>(
        &'a mut self,
        schedule: &'a Schedule,
        world: &'a World,
        trace: Option<&'a mut Trace>,
    ) -> Marker<'a> {
        Marker { marks: &mut self.marks, rules: &schedule.derived, world, trace }
    }

    /// Notes the roots behind the calls that a committer of `output` has made.
    pub fn note_causes(&mut self, output: u32, causes: impl Iterator<Item = Stamp>) {
        causes.for_each(|cause| self.marks.note_cause(Some(output), cause));
    }

    /// Makes every dirty call, or resumes doing so after a pause.
    #[inline(never)]
    pub fn update(&mut self, moment: Moment, mut update: Update<'_>, hook: &mut impl Hook) -> Flow {
        self.moment = Some(moment);
        while let Some(turn) = self.turn.or_else(|| self.begin_turn(&update)) {
            let schedule = update.schedule;
            let derived = &schedule.derived.by_turn[turn as usize];
            let rule = schedule.rule(derived.number);
            hook.watch_rule(rule, |hook| self.run_waves(&mut update, (turn, derived, rule), hook))?;
            self.turn = None;
        }
        self.marks.forget_causes();
        self.moment = None;
        Ok(())
    }

    fn begin_turn(&mut self, Update { state, world, schedule, .. }: &Update<'_>) -> Option<u32> {
        let turn = std::iter::from_fn(|| self.marks.stale.take_from(0))
            .find(|&turn| self.marks.dirty[turn as usize].first_from(0) != NONE);
        let Some(turn) = turn else {
            self.marks.stale.mark_empty();
            return None;
        };
        let derived = &schedule.derived.by_turn[turn as usize];
        if derived.reads_itself {
            self.waves.begin(&self.marks.dirty[turn as usize], world.reads.of(derived.output), world.entities.slots());
        }
        (self.turn, self.is_first_write) = (Some(turn), !state.transaction.has_changed(derived.output));
        self.turn
    }

    fn run_waves(
        &mut self,
        update: &mut Update<'_>,
        (turn, derived, rule): (u32, &DerivedRule, &Rule),
        hook: &mut impl Hook,
    ) -> Flow {
        while self.is_in_wave || self.begin_wave(turn, derived) {
            while self.taken < self.wave.len() {
                let work = self.choose_calls(update, derived, hook.call_allowance()?.min(MOST_CALLS));
                self.call(update, derived, rule, hook)?;
                hook.spend(work);
            }
            self.write(update, derived, hook)?;
            self.is_in_wave = false;
        }
        if derived.reads_itself {
            self.find_loops(update.world, derived);
        }
        if self.faults.is_empty() { Ok(()) } else { hook.fail(|| self.faults.drain(..)) }
    }

    fn begin_wave(&mut self, turn: u32, derived: &DerivedRule) -> bool {
        let dirty = &mut self.marks.dirty[turn as usize];
        self.wave.clear();
        self.taken = 0;
        self.is_in_wave = if derived.reads_itself {
            self.waves.next(dirty, &mut self.wave)
        } else {
            dirty.move_to(&mut self.wave, usize::MAX);
            !self.wave.is_empty()
        };
        self.is_in_wave
    }

    /// Takes at most `most` slots from the wave, and returns how many. Entities that are not subjects lose the output.
    fn choose_calls(&mut self, Update { state, world, .. }: &mut Update<'_>, derived: &DerivedRule, most: u32) -> u32 {
        let taken = (self.wave.len() - self.taken).min(most as usize);
        let (slots, mut subjects) = (&mut self.wave[self.taken..][..taken], taken);
        self.taken += taken;
        let holders = derived.holds.iter().map(|&output| world.stores[output as usize].holders.all());
        for set in holders.chain(derived.holds.is_empty().then(|| world.living.all())) {
            subjects = partition(&mut slots[..subjects], |slot| set.block(slot / 64) >> (slot % 64) & 1 == 1);
        }
        // Sorted, so that the order of removals does not depend on where a budget cuts the wave.
        slots[subjects..].sort_unstable();
        for &slot in &slots[subjects..] {
            if world.stores[derived.output as usize].table.contains(slot) {
                state.outbox.removals.get_mut().push((derived.output, world.entities.in_slot(slot)));
            }
            state.transaction.set_reads(world, derived.output, slot, &[]);
            if derived.reads_itself {
                self.waves.judge(slot, &[]);
            }
        }
        let in_slot = world.entities.in_slots();
        self.calls.start_list(0);
        self.calls.causes.extend(slots[..subjects].iter().map(|&slot| Stamp::root(in_slot(slot), Origin::Call, 0)));
        self.calls.len = subjects as u32;
        taken as u32
    }

    /// Makes the chosen calls, and keeps what they have read.
    fn call(&mut self, update: &mut Update<'_>, derived: &DerivedRule, rule: &Rule, hook: &mut impl Hook) -> Flow {
        let (state, world, len) = (&mut *update.state, &mut *update.world, self.calls.len);
        state.outbox.read_ends.get_mut().clear();
        state.outbox.reads.begin();
        prefetch::for_calls(world, derived, &self.calls.causes);
        while let first = state.outbox.read_ends.get_mut().len() as u32
            && first < len
        {
            if let Err(payload) =
                panic::catch_unwind(AssertUnwindSafe(|| state.call(world, rule, &self.calls, first..len)))
            {
                let ends = state.outbox.read_ends.get_mut();
                self.panics.push((ends.len(), Cause::of_panic(payload)));
                ends.push(state.outbox.reads.end_call());
            }
        }
        state.counts.add(rule.counter, len, 0);
        hook.count_calls(rule, len);
        if let Some(trace) = hook.trace_mut() {
            trace.derived_calls.extend(self.calls.causes.iter().map(|cause| (derived.number, cause.entity)));
        }
        if !derived.of_state.is_empty() {
            self.keep_reads(state, world, derived);
        }
        if let Some(Trace { values, calls, .. }) = hook.trace_mut().filter(|trace| trace.values.is_on) {
            values.note_derived(world, derived.number, &self.calls.causes, (state.step as usize, calls.len()));
        }
        for (index, cause) in self.panics.drain(..) {
            let subject = self.calls.causes[index].entity;
            if !self.dropped.contains(subject.slot()) {
                self.faults.push(fault(derived, cause, &[subject]));
            }
        }
        // Only a traced try goes on after a fault, so that a search finds more faults.
        if self.faults.is_empty() || hook.trace().is_some() { Ok(()) } else { hook.fail(|| self.faults.drain(..)) }
    }

    fn keep_reads(
        &mut self,
        TickState { outbox, transaction, .. }: &mut TickState,
        world: &mut World,
        derived: &DerivedRule,
    ) {
        self.keys.clear();
        world.reads.of_mut(derived.output).levels |= outbox.reads.drain_into(&mut self.keys);
        let mut start = 0;
        for (cause, &end) in self.calls.causes.iter().zip(&*outbox.read_ends.get_mut()) {
            let (slot, mut keys) =
                (cause.entity.slot(), &mut self.keys[mem::replace(&mut start, end as usize)..end as usize]);
            if keys.len() > MANY_READS {
                keys = without_repeats(keys);
            }
            transaction.set_reads(world, derived.output, slot, keys);
            if derived.reads_itself && !self.waves.judge(slot, keys) {
                self.has_dropped |= self.dropped.insert(slot);
            }
        }
    }

    /// Writes the results of a wave.
    fn write(&mut self, update: &mut Update<'_>, derived: &DerivedRule, hook: &mut impl Hook) -> Flow {
        let (Update { state, changes, unique, world, schedule }, output) = (update, derived.output);
        let (plan, removals) = (&mut state.outbox.plans[output as usize], state.outbox.removals.get_mut());
        if mem::take(&mut self.has_dropped) {
            let stands = |entity: Entity| !self.dropped.contains(entity.slot());
            [&mut plan.updated, &mut plan.created].into_iter().for_each(|rows| rows.rows().retain(stands, |_, _| {}));
            removals.retain(|&(_, entity)| stands(entity));
            self.dropped.clear();
        }
        if let Some(trace) = hook.trace_mut().filter(|trace| trace.values.is_on) {
            trace.values.note_results(output, plan, removals);
        }
        if !(plan.updated.is_empty() && plan.created.is_empty() && removals.is_empty()) {
            let mut marker = self.marker(schedule, world, hook.trace_mut());
            marker.plan(output, plan);
            removals.iter().for_each(|&(_, entity)| marker.removal(output, entity));
            marker.finish();
            let cause_of = |entity: Entity| self.marks.cause_of(output, entity);
            changes.add_derived(output, self.moment, state, world, cause_of, hook.trace_mut());
            state.planned.push(output);
            unique.check_plans(state, world, hook)?;
            state.transaction.allow_repeats();
            if self.is_first_write {
                // An update writes each entity once, however many waves it has.
                state.transaction.update_others(world, output, state.outbox.plans[output as usize].updated.rows());
            }
            commit::write_plans(state, world);
        }
        if derived.reads_itself {
            self.waves.end_wave(world.reads.of(output));
        }
        Ok(())
    }

    fn find_loops(&mut self, world: &World, derived: &DerivedRule) {
        for slots in self.waves.loops(world.reads.of(derived.output)) {
            let entities = Vec::from_iter(slots.into_iter().map(|slot| world.entities.in_slot(slot)));
            let output = world.schema.outputs()[derived.output as usize].info.name.to_string();
            self.faults.push(fault(derived, Cause::Loop { output, entities: entities.clone() }, &entities));
        }
    }

    /// Forgets a try that has stopped.
    pub fn clear(&mut self) {
        // The running turn has been taken out of `stale`, but may still have dirty calls.
        self.turn.into_iter().for_each(|turn| _ = self.marks.stale.insert(turn));
        self.marks.clear();
        self.waves.clear();
        self.dropped.clear();
        self.faults.clear();
        self.panics.clear();
        (self.moment, self.turn, self.is_in_wave, self.has_dropped) = (None, None, false, false);
    }
}

/// A fault that says that the calls for these entities cannot give a value.
fn fault(derived: &DerivedRule, cause: Cause, entities: &[Entity]) -> Fault {
    let culprits = Culprits::Changes(entities.iter().map(|&entity| (derived.output, entity)).collect());
    Fault { rule: Some(derived.number), entity: Some(entities[0]), ..Fault::new(cause, culprits) }
}

/// Moves the `wanted` slots to the front, in their order, and returns how many they are.
fn partition(slots: &mut [u32], wanted: impl Fn(u32) -> bool) -> usize {
    let first_unwanted = slots.iter().take_while(|&&slot| wanted(slot)).count();
    let mut count = first_unwanted;
    for next in first_unwanted..slots.len() {
        if wanted(slots[next]) {
            slots.swap(count, next);
            count += 1;
        }
    }
    count
}

/// Sorts the keys, and gives each once.
fn without_repeats(keys: &mut [Key]) -> &mut [Key] {
    keys.sort_unstable();
    let mut len = 1;
    for next in 1..keys.len() {
        keys[len] = keys[next];
        len += usize::from(keys[len] != keys[len - 1]);
    }
    &mut keys[..len]
}
