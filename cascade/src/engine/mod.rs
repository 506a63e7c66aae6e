//! Runs ticks.
//!
//! A tick is a series of *steps*. A step performs the [`Schedule`]'s tasks that have been woken, until every fact is
//! closed and every committer has planned its output, and then writes those plans. [`Evaluator::run`] below is the
//! whole loop.
//!
//! Budgets, tracing and threads attach through a [`Hook`]. [`Engine`] chooses the hook, and deals with a tick that
//! pauses or fails.

mod agenda;
mod attempts;
mod changes;
mod commit;
mod cycles;
mod derived;
mod failure;
mod guardrails;
mod hook;
mod invariants;
#[cfg(feature = "serde")]
mod judge;
mod lending;
mod limits;
mod memory;
mod meter;
mod newborns;
mod options;
mod overwrites;
mod prefetch;
mod queue;
mod refusal;
mod report;
mod requirements;
mod root;
mod runner;
mod schedule;
mod select;
mod stacks;
mod state;
mod supervisor;
#[cfg(feature = "parallel")]
mod threads;
mod trace;
mod unique;
mod waits;

pub(crate) use attempts::Engine;
pub(crate) use commit::{Passed, Readers};
#[cfg(feature = "serde")]
pub(crate) use failure::Chain;
pub use failure::{Blamed, Cause, ChainLink, TickError};
pub use guardrails::{Guardrail, Guardrails};
#[cfg(feature = "serde")]
pub use judge::Violation;
#[cfg(feature = "serde")]
pub(crate) use judge::{Invariant, Judge};
pub(crate) use memory::Room;
pub use options::{Admission, OnFailure, OnIncomplete, TickOptions};
pub use queue::Retry;
#[cfg(feature = "serde")]
pub(crate) use queue::Standing;
pub(crate) use queue::{Queue, Queued, Roots};
pub use refusal::Refusal;
pub(crate) use refusal::or_panic;
pub use report::{TickReport, TickStatus};
pub(crate) use root::Root;
#[cfg(feature = "parallel")]
pub use threads::Threads;
#[cfg(feature = "inspector")]
pub(crate) use trace::{CallValues, Version};
pub(crate) use trace::{Place, Trace, TracedCall};

use self::{
    agenda::Agenda,
    changes::Changes,
    cycles::Cycles,
    derived::{Deriver, Moment, Update},
    hook::{Flow, Halt, Hook},
    invariants::Invariants,
    limits::Limits,
    newborns::Newborns,
    overwrites::Overwriter,
    runner::Runner,
    schedule::{Rule, Schedule, Task},
    select::Selector,
    stacks::Stacks,
    state::TickState,
    unique::UniqueCheck,
};
use crate::{
    facts::{self, Closer},
    world::World,
};

/// Everything that a tick works with. It can stop between any two chunks of work, and go on later.
struct Evaluator {
    state: TickState,
    agenda: Agenda,
    closer: Closer,
    selector: Selector,
    cycles: Cycles,
    newborns: Newborns,
    changes: Changes,
    deriver: Deriver,
    stacks: Stacks,
    limits: Limits,
    unique: UniqueCheck,
    invariants: Invariants,
    overwriter: Overwriter,
}

impl Evaluator {
    /// Runs the tick's steps, and leaves their writes in the transaction.
    #[inline(never)]
    fn run(&mut self, world: &mut World, schedule: &Schedule, roots: &mut Roots, hook: &mut impl Hook) -> Flow {
        loop {
            while let Some(task) = self.agenda.next() {
                self.perform(world, schedule, schedule.tasks[task], hook)?;
            }
            self.check_step(world, hook)?;
            self.write_step(world, schedule, hook)?;
            if !self.next_step(world, schedule, roots, hook)? {
                return self.finish(world, schedule, hook);
            }
        }
    }

    /// Writes the step's plans, and all that is derived from them.
    #[inline(always)]
    fn write_step(&mut self, world: &mut World, schedule: &Schedule, hook: &mut impl Hook) -> Flow {
        if !schedule.derived.is_empty() {
            self.mark_step(world, schedule, hook.trace_mut());
        }
        self.changes.collect(&mut self.state, world, hook);
        self.stacks.resume(&mut self.state, world, hook);
        commit::write_step(&mut self.state, world);
        if schedule.derived.is_empty() { Ok(()) } else { self.derive(Moment::AfterStep, world, schedule, hook) }
    }

    /// Begins the next step, if any. Its facts come from the last step, or else the stacks, or else a late frame.
    #[inline(always)]
    fn next_step(
        &mut self,
        world: &mut World,
        schedule: &Schedule,
        roots: &mut Roots,
        hook: &mut impl Hook,
    ) -> Result<bool, Halt> {
        self.stacks.advance(&mut self.state, world, hook);
        let has_frame_ended = self.state.facts.waiting.is_empty();
        if has_frame_ended && !roots.advance() {
            return Ok(false);
        }
        self.limits.count_step(&self.state, hook)?;
        self.state.next_step();
        if has_frame_ended {
            self.begin_late_frame(world, schedule, roots, hook)?;
        }
        self.begin_step(world, schedule);
        Ok(true)
    }

    /// Settles the transaction and checks the invariants, after the last step has been written.
    #[inline(always)]
    fn finish(&mut self, world: &mut World, schedule: &Schedule, hook: &mut impl Hook) -> Flow {
        self.state.transaction.settle(world);
        self.invariants.check(&mut self.state, world, schedule, hook)
    }

    #[inline(never)]
    fn mark_step(&mut self, world: &World, schedule: &Schedule, mut trace: Option<&mut Trace>) {
        for &output in self.state.planned.iter().filter(|&&it| schedule.derived.users[it as usize].has_causes) {
            self.deriver.note_causes(output, self.changes.causes(output).iter().copied());
        }
        self.newborns.release(&mut self.state, trace.as_deref_mut());
        self.deriver.marker(schedule, world, trace).step(&mut self.state);
    }

    fn derive(&mut self, moment: Moment, world: &mut World, schedule: &Schedule, hook: &mut impl Hook) -> Flow {
        let Self { state, changes, unique, .. } = self;
        self.deriver.update(moment, Update { state, changes, unique, world, schedule }, hook)
    }

    #[inline(always)]
    fn perform(&mut self, world: &mut World, schedule: &Schedule, task: Task, hook: &mut impl Hook) -> Flow {
        if !matches!(task, Task::Run(_)) {
            hook.finish_calls(&mut self.state, world)?;
        }
        let Self { state, agenda, selector, changes, limits, .. } = self;
        match task {
            Task::Run(place) => {
                Runner { state, agenda, selector, changes, limits, world, schedule }.run(place, hook)?
            }
            Task::Close(fact) => self.close(world, schedule, fact, hook)?,
            Task::Modify(rule) => self.modify(world, schedule, &schedule.rules[rule as usize], hook)?,
            Task::RemoveVetoed(fact) => state.remove_vetoed(fact),
            Task::Repeat(cycle) => {
                if self.cycles.repeat(&schedule.cycles[cycle as usize], agenda, &mut state.facts) {
                    limits.check_round(state, world, self.cycles.depth(&state.facts), hook)?;
                }
            }
        }
        Ok(())
    }

    /// Checks the new facts of one type, and wakes the rules that read them.
    #[inline(always)]
    fn close(&mut self, world: &mut World, schedule: &Schedule, fact: u32, hook: &mut impl Hook) -> Flow {
        if self.closer.close_at_once(&mut self.state.facts, fact, &world.entities) {
            hook.note_closed(&self.state, fact);
        } else if !self.close_in_stages(world, fact, hook)? {
            return Ok(());
        }
        schedule.wake_readers(fact, &self.state.facts, &mut self.agenda);
        Ok(())
    }

    /// Returns whether it has accepted any fact.
    #[inline(never)]
    fn close_in_stages(&mut self, world: &mut World, fact: u32, hook: &mut impl Hook) -> Result<bool, Halt> {
        let (spawns, of) = (self.state.outbox.spawns.get_mut().len(), &self.state.facts.types[fact as usize]);
        let (is_change, list) = (of.is_change, of.next_list.filter(|_| of.is_in_cycle).unwrap_or(fact));
        if spawns > 0 {
            self.defer_for_newborns(world, fact, list);
        }
        let accepted = self.closer.close(&mut self.state.facts, fact, (&world.entities, spawns), hook)?;
        self.note_closed(world, fact, hook);
        if accepted > 0 {
            self.state.facts.counts.changes += accepted * u32::from(is_change);
            self.cycles.count_pass(&mut self.state.facts, fact, &self.limits.guardrails, hook)?;
        }
        Ok(accepted > 0)
    }

    #[inline]
    fn defer_for_newborns(&mut self, world: &World, fact: u32, list: u32) {
        if self.state.facts.types[fact as usize].waits_for_birth && !self.closer.is_paused() {
            self.newborns.defer(&mut self.state, world, fact, list);
        }
    }

    #[inline(always)]
    fn note_closed(&mut self, world: &mut World, fact: u32, hook: &mut impl Hook) {
        hook.note_closed(&self.state, fact);
        if self.closer.has_met_newborn {
            self.closer.has_met_newborn = false;
            self.newborns.reveal(&mut self.state, world);
        }
    }

    /// Applies what `modifier` has done to its fact: replaces values, removes dropped rows and adds emitted rows.
    #[inline(never)]
    fn modify(&mut self, world: &mut World, schedule: &Schedule, modifier: &Rule, hook: &mut impl Hook) -> Flow {
        let fact = modifier.source;
        let lists = self.state.facts.types[fact as usize].modifiers.expect("the fact has a modifier");
        let has_new_values =
            [lists.results, lists.emitted].iter().any(|&list| !self.state.facts.lists.get(list).is_empty());
        let has_new_values = has_new_values || self.closer.is_paused();
        facts::apply_results(&mut self.state.facts, fact, lists, modifier.bound.number);
        self.state.remove_vetoed(fact);
        if !self.state.facts.lists.get(lists.emitted).is_empty() || self.closer.is_paused() {
            let spawns = self.state.outbox.spawns.get_mut().len();
            self.defer_for_newborns(world, fact, lists.emitted);
            self.closer.admit(&mut self.state.facts, (fact, lists.emitted), (&world.entities, spawns), hook)?;
            self.note_closed(world, fact, hook);
        }
        if has_new_values {
            schedule.wake_matching(fact, &self.state.facts, &mut self.agenda);
        }
        Ok(())
    }

    /// Checks a step whose tasks are all done. Fails unless its plans may be written.
    #[inline(always)]
    fn check_step(&mut self, world: &mut World, hook: &mut impl Hook) -> Flow {
        if self.newborns.are_revealed() {
            hook.finish_calls(&mut self.state, world)?;
            self.newborns.conceal(&mut self.state, world, hook.trace_mut());
        }
        hook.end_step(&mut self.state, world)?;
        if self.closer.doomed.spare_survivors(&self.state.facts) {
            return Err(Halt::Spared);
        }
        let depth = self.cycles.depth(&self.state.facts);
        self.limits.check_step(&mut self.state, world, depth, hook)?;
        self.unique.check(&mut self.state, world, hook)
    }

    /// Starts a try at a tick.
    #[inline]
    fn begin(&mut self, world: &mut World, schedule: &Schedule, roots: &mut Roots, hook: &mut impl Hook) -> Flow {
        self.state.begin(self.limits.guardrails.facts);
        self.state.lender.allows_in_place = !hook.has_threads();
        self.selector.begin();
        self.selector.turns.begin(world, schedule, roots.budgets.each_tick);
        self.cycles.begin();
        self.limits.begin();
        self.overwriter.applied.clear();
        roots.rewind();
        schedule.always_woken.iter().for_each(|&task| self.agenda.wake(task));
        self.begin_frame(world, schedule, roots, hook)?;
        self.begin_step(world, schedule);
        Ok(())
    }

    /// Gives the coming step what the host has given in the running frame.
    #[inline(always)]
    fn begin_frame(&mut self, world: &mut World, schedule: &Schedule, roots: &mut Roots, hook: &mut impl Hook) -> Flow {
        let Self { state, closer: Closer { doomed, .. }, overwriter, .. } = self;
        state.has_roots = true;
        let facts = roots.feed(&mut state.facts);
        self.limits.count_roots(&mut state.outbox, facts, hook)?;
        doomed.begin(&state.facts, &world.entities);
        let overwrites =
            if roots.has_overwrites() { overwriter.choose(&mut state.facts, world, roots, doomed) } else { &[] };
        self.changes.begin(state, world, (roots, overwrites), hook);
        if !schedule.derived.is_empty() {
            self.deriver.marker(schedule, world, hook.trace_mut()).frame(state.step, roots, overwrites);
        }
        if !overwrites.is_empty() {
            overwriter.apply(state, world, roots, hook)?;
        }
        if schedule.derived.is_empty() { Ok(()) } else { self.derive(Moment::BeforeStep, world, schedule, hook) }
    }

    #[inline(never)]
    fn begin_late_frame(
        &mut self,
        world: &mut World,
        schedule: &Schedule,
        roots: &mut Roots,
        hook: &mut impl Hook,
    ) -> Flow {
        self.state.facts.last_stacked = 0;
        hook.trace_mut().into_iter().for_each(|trace| trace.late_frames.push((roots.first_input(), self.state.step)));
        self.begin_frame(world, schedule, roots, hook)
    }

    #[inline]
    fn begin_step(&mut self, world: &World, schedule: &Schedule) {
        if self.state.facts.waiting.len() >= prefetch::MANY_TYPES {
            prefetch::waiting_facts(&self.state.facts, world, schedule);
        }
        self.agenda.rewind(0);
        self.cycles.begin_step(schedule.depth);
        self.state.facts.waiting.iter().for_each(|&fact| self.agenda.wake(schedule.close_of(fact)));
        self.state.facts.waiting.clear();
    }

    fn new(world: &World, schedule: &Schedule, guardrails: Guardrails) -> Self {
        Self {
            state: TickState::new(&world.schema, schedule, &guardrails),
            agenda: Agenda::new(schedule.tasks.len()),
            closer: Closer::default(),
            selector: Selector::default(),
            cycles: Cycles::default(),
            newborns: Newborns::default(),
            changes: Changes::new(&world.schema, &schedule.derived),
            deriver: Deriver::new(&schedule.derived),
            stacks: Stacks::new(&world.schema),
            limits: Limits::new(guardrails),
            unique: UniqueCheck::default(),
            invariants: Invariants::new(&world.schema),
            overwriter: Overwriter::default(),
        }
    }

    /// Takes all the writes of a paused try out of the world.
    fn suspend(&mut self, world: &mut World) {
        if !self.invariants.is_paused() && self.deriver.moment.is_none() {
            self.agenda.put_back();
        }
        self.state.hide(world);
        self.newborns.hide(world);
    }

    /// Goes on with a suspended try.
    fn resume(&mut self, world: &mut World, schedule: &Schedule, roots: &mut Roots, hook: &mut impl Hook) -> Flow {
        self.newborns.show(world);
        self.state.transaction.show(world);
        hook.note_resumed();
        if self.invariants.is_paused() {
            return self.invariants.check(&mut self.state, world, schedule, hook);
        }
        if let Some(moment) = self.deriver.moment {
            self.derive(moment, world, schedule, hook)?;
            if moment == Moment::BeforeStep {
                self.begin_step(world, schedule);
            } else if !self.next_step(world, schedule, roots, hook)? {
                return self.finish(world, schedule, hook);
            }
        }
        self.run(world, schedule, roots, hook)
    }

    /// Roughly how long a traced try has taken, in facts.
    fn work(&self) -> u64 {
        let repeats = u64::from(self.state.step) + u64::from(self.cycles.repeated());
        let outbox = &self.state.outbox;
        u64::from(outbox.serial.get()) + outbox.bytes.total.get() / 16 + 5 * self.state.counts.total() + 16 * repeats
    }

    /// Roughly how much memory the try has needed, in facts.
    #[inline]
    fn load(&self) -> u64 {
        let outbox = &self.state.outbox;
        let roots = self.limits.guardrails.facts - outbox.last_serial;
        u64::from(roots + outbox.serial.get()) + outbox.bytes.total.get() / 64
    }

    /// Stops a try wherever it is. Afterwards the world is as before the try, and the try's facts are in the archive.
    fn abort(&mut self, world: &mut World) {
        self.newborns.clear(world);
        self.state.abort(world);
        self.changes.clear();
        self.deriver.clear();
        self.stacks.clear();
        self.agenda.clear();
        self.closer.reset();
        self.selector.reset();
        self.invariants.reset();
        self.unique = UniqueCheck::default();
    }
}
