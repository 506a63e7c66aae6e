//! Gets a tick to commit: suspends it, and tries it again until a [`Search`] has found what makes it fail.

use std::{
    mem,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
};

#[cfg(feature = "parallel")]
use super::threads::{Team, Threads};
use super::{
    Cause, Evaluator, Flow, Guardrails, Hook, OnFailure, OnIncomplete, Queue, Readers, Root, Schedule, Task, TickError,
    TickOptions, TickReport, TickStatus, Trace, commit,
    failure::{Counted, Culprits, Evidence, Fault, Participants, Progress, Search},
    hook::{Halt, Plain},
    memory::{Peak, Room},
    meter::Meter,
    queue::Roots,
    schedule::TaskOrder,
    supervisor::Supervisor,
    trace::Tracing,
};
use crate::{
    Admission, Entity,
    base::{Panics, Payload, panics},
    facts::{Budget, FactStore},
    world::{Published, World},
};

/// A try with a greater load than this has taken memory that the game itself may never need.
const RUNAWAY: u64 = 1 << 20;

/// Handling one fault takes about as long as this many facts.
const WORK_OF_A_FAULT: u64 = 128;

pub(crate) struct Engine {
    evaluator: Evaluator,
    /// Shared with the simulation's forks.
    schedule: Arc<Schedule>,
    is_suspended: bool,
    pub tracing: Tracing,
    /// Whether the tick has had an earlier try.
    has_retried: bool,
    /// Present from a failed try until its culprits are known.
    search: Option<Box<Search>>,
    /// The errors that have been isolated and not yet reported.
    failures: Vec<TickError>,
    /// How many of the host's spawns have been undone by errors.
    pub undone_spawns: u64,
    pub peak: Peak,
    room: Room,
    #[cfg(feature = "parallel")]
    team: Option<Box<Team>>,
    /// With threads, the schedule of a try that has neither a budget nor tracing.
    #[cfg(feature = "parallel")]
    shared_schedule: Option<Arc<Schedule>>,
}

impl Engine {
    pub fn new(world: &World, guardrails: Guardrails) -> Self {
        Self::with_schedule(world, Arc::new(Schedule::new(&world.schema, TaskOrder::ByComponent)), guardrails)
    }

    fn with_schedule(world: &World, schedule: Arc<Schedule>, guardrails: Guardrails) -> Self {
        Self {
            evaluator: Evaluator::new(world, &schedule, guardrails),
            schedule,
            is_suspended: false,
            tracing: Tracing::default(),
            has_retried: false,
            search: None,
            failures: Vec::new(),
            undone_spawns: 0,
            peak: Peak::default(),
            room: Room::default(),
            #[cfg(feature = "parallel")]
            team: None,
            #[cfg(feature = "parallel")]
            shared_schedule: None,
        }
    }

    #[cfg(feature = "parallel")]
    pub fn use_threads(&mut self, world: &World, threads: Threads) {
        self.team = Team::new(&world.schema, threads).map(Box::new);
        self.shared_schedule = self.team.is_some().then(|| Schedule::new(&world.schema, TaskOrder::ByDepth).into());
    }

    /// A new engine with the same schedule, guardrails and threads.
    pub fn twin(&self, world: &World) -> Self {
        Self {
            #[cfg(feature = "parallel")]
            team: self.team.as_ref().and_then(|team| team.twin(&world.schema)).map(Box::new),
            #[cfg(feature = "parallel")]
            shared_schedule: self.shared_schedule.clone(),
            ..Self::with_schedule(world, self.schedule.clone(), *self.guardrails())
        }
    }

    #[inline]
    pub fn is_twin_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.schedule, &other.schedule)
    }

    /// Copies whether `source` traces, and the calls that it has blamed. `self` is a twin in which no tick has begun.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        // Without `..`, so that a new field cannot be forgotten.
        let Self {
            evaluator: _,
            schedule: _,
            is_suspended: _,
            tracing,
            has_retried,
            search,
            failures: _,
            undone_spawns: _,
            peak: _,
            room: _,
            #[cfg(feature = "parallel")]
                team: _,
            #[cfg(feature = "parallel")]
                shared_schedule: _,
        } = source;
        self.tracing.set(tracing.is_on());
        if *has_retried {
            let is_settled =
                |&(rule, entity): &_| search.as_ref().is_none_or(|it| !it.accuses(Root::Call(rule, entity)));
            self.skip_calls(source.skipped_calls().filter(is_settled));
        }
    }

    #[inline]
    pub fn guardrails(&self) -> &Guardrails {
        &self.evaluator.limits.guardrails
    }

    #[inline]
    pub fn facts(&self) -> &FactStore {
        &self.evaluator.state.facts
    }

    #[inline]
    pub fn facts_mut(&mut self) -> &mut FactStore {
        &mut self.evaluator.state.facts
    }

    /// For replaying a recorded tick's writes, between ticks.
    #[cfg(feature = "serde")]
    pub fn transaction(&mut self) -> &mut crate::world::Transaction {
        &mut self.evaluator.state.transaction
    }

    /// A judge that runs invariants on a committed state, without disturbing a tick that has begun.
    #[cfg(feature = "serde")]
    pub fn judge(&self, schema: &crate::Schema) -> super::Judge<'_> {
        super::Judge::new(schema, &self.schedule, self.guardrails())
    }

    /// Works out every derived value of a world that has been loaded.
    #[cfg(feature = "serde")]
    pub fn derive_all(&self, world: &mut World) -> Result<(), TickError> {
        if self.schedule.derived.is_empty() {
            Ok(())
        } else {
            super::derived::all(world, &self.schedule, self.guardrails())
        }
    }

    /// Brings the derived values up to date with the writes in the [`transaction`](Self::transaction).
    #[cfg(feature = "serde")]
    pub fn derive_changes(&mut self, world: &mut World) -> Result<(), TickError> {
        super::derived::changes(&mut self.evaluator, world, &self.schedule)
    }

    #[inline]
    pub fn is_suspended(&self) -> bool {
        self.is_suspended
    }

    /// Whether a tick without facts would call no rule and leave no trace.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.schedule.always_woken.is_empty() && self.schedule.derived.is_empty() && !self.tracing.is_on()
    }

    /// The root calls that the running tick skips, by rule and subject.
    pub fn skipped_calls(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.evaluator.selector.blamed.iter().copied()
    }

    /// Makes the coming try skip these root calls.
    pub fn skip_calls(&mut self, calls: impl IntoIterator<Item = (u32, Entity)>) {
        self.evaluator.selector.blamed.extend(calls);
        self.has_retried = true;
    }

    /// Works on the tick whose roots `queue` has sealed. If the status is `Committed`, [`commit`](Self::commit)
    /// must follow.
    #[inline]
    pub fn run(
        &mut self,
        world: &mut World,
        queue: &mut Queue,
        options: &TickOptions,
        readers: &mut impl Readers,
    ) -> Result<TickStatus, TickError> {
        let mut meter = Meter::start(options);
        match self.attempt(world, queue, &mut meter, readers) {
            Ok(()) if self.search.is_none() => Ok(TickStatus::Committed),
            ended => self.go_on(ended, (world, queue), (options, meter), readers),
        }
    }

    /// Deals with a try that may not simply commit, and makes further tries if it must.
    #[cold]
    fn go_on(
        &mut self,
        mut ended: Flow,
        (world, queue): (&mut World, &mut Queue),
        (options, mut meter): (&TickOptions, Option<Meter>),
        readers: &mut impl Readers,
    ) -> Result<TickStatus, TickError> {
        loop {
            match ended {
                Ok(()) if self.search.is_none() => return Ok(TickStatus::Committed),
                Err(Halt::Paused) => return self.pause(world, queue, options),
                Err(Halt::Spared) => self.restart_for_survivors(world, queue),
                _ if self.recover(world, queue, ended, options.on_failure)? => return Ok(TickStatus::Committed),
                _ => {}
            }
            // Reads the clock, which the chunk that failed has not done.
            meter.iter_mut().for_each(|meter| meter.spend(0));
            ended = self.attempt(world, queue, &mut meter, readers);
        }
    }

    /// Begins a try, or resumes the suspended one.
    #[inline(always)]
    fn attempt(
        &mut self,
        world: &mut World,
        queue: &mut Queue,
        meter: &mut Option<Meter>,
        readers: &mut impl Readers,
    ) -> Flow {
        let (is_new, roots) = (!mem::take(&mut self.is_suspended), &mut queue.roots);
        if is_new {
            self.evaluator.state.facts.is_traced = self.tracing.is_wanted() || self.search.is_some();
        }
        let has_threads = cfg_select! {
            feature = "parallel" => self.team.is_some(),
            _ => false,
        };
        let ended = if meter.is_none() && !self.facts().is_traced && !has_threads {
            drive(&mut self.evaluator, world, &self.schedule, roots, is_new, &mut Plain)
        } else {
            self.supervise(world, roots, is_new, meter.get_or_insert_with(Meter::unlimited))
        };
        ended.unwrap_or_else(|payload| self.note_panic(world, payload))?;
        self.prepare(world, queue, readers)
    }

    /// Runs the first phase of the commit, as the last part of a try whose steps have all run.
    #[inline]
    fn prepare(&mut self, world: &mut World, queue: &mut Queue, readers: &mut impl Readers) -> Flow {
        let is_followed = world.watch.is_on() || queue.reactions.are_any() || readers.are_any();
        if !is_followed || self.search.as_ref().is_some_and(|search| !search.diagnosis.faults.is_empty()) {
            return Ok(());
        }
        panics::catch(|| commit::prepare(&mut self.evaluator.state, world, queue, readers))
            .or_else(|payload| self.note_panic(world, payload))
    }

    /// Handles an error from before the tick's first try: keeps it for the report under `Isolate`, or else returns it.
    #[cold]
    pub fn isolate(&mut self, error: TickError, on_failure: OnFailure) -> Result<(), TickError> {
        if on_failure != OnFailure::Isolate {
            return Err(error);
        }
        self.failures.extend(error.split());
        Ok(())
    }

    #[inline(never)]
    fn supervise(&mut self, world: &mut World, roots: &mut Roots, is_new: bool, meter: &mut Meter) -> Ended {
        let schedule = &*self.schedule;
        let tracer = self.evaluator.state.facts.is_traced.then(|| self.tracing.tracer(world, is_new));
        #[cfg(feature = "parallel")]
        let schedule = match &self.shared_schedule {
            Some(shared) if is_new && tracer.is_none() && !meter.is_limited() => &**shared,
            _ => schedule,
        };
        let guardrails = self.evaluator.limits.guardrails;
        let mut supervisor = Supervisor {
            schedule,
            guardrails: &guardrails,
            meter,
            tracer,
            #[cfg(feature = "parallel")]
            team: self.team.as_deref_mut().filter(|_| self.search.is_none()).map(Team::begin),
            diagnosis: self.search.as_mut().map(|search| &mut search.diagnosis),
        };
        drive(&mut self.evaluator, world, schedule, roots, is_new, &mut supervisor)
    }

    /// Ends a try that has panicked. A diagnosis catches the panics of rules itself, so during a search this panic
    /// comes from a field's `Clone`, `Hash` or `Eq`.
    #[cold]
    fn note_panic(&mut self, world: &World, mut payload: Payload) -> Flow {
        let Some(search) = &mut self.search else { return Err(Halt::Failed) };
        let rule = match self.evaluator.agenda.current().map(|task| self.schedule.tasks[task]) {
            Some(Task::Run(rule)) => Some(self.schedule.rules[rule as usize].bound.number),
            _ => None,
        };
        let faults = &mut search.diagnosis.faults;
        if let Some(panics) = payload.downcast_mut::<Panics>() {
            faults.extend(panics.drain().map(|panic| Fault { rule, ..Fault::of_field(&world.schema, panic) }));
        } else if let Some(suspect) = self.evaluator.closer.suspect() {
            faults.push(Fault::new(Cause::of_panic(payload), Culprits::Facts(vec![suspect])));
        } else {
            faults.push(Fault { rule, ..Fault::new(Cause::of_panic(payload), Culprits::BusiestRoots(Counted::ALL)) });
        }
        Err(Halt::Failed)
    }

    #[cold]
    fn pause(&mut self, world: &mut World, queue: &mut Queue, options: &TickOptions) -> Result<TickStatus, TickError> {
        let (on_incomplete, errors) = (options.on_incomplete, self.search.iter_mut().flat_map(|it| it.take_errors()));
        if options.on_failure == OnFailure::Isolate && on_incomplete != OnIncomplete::Error {
            self.failures.extend(errors);
        } else if let Some(error) = TickError::merge(errors) {
            self.undo(world, queue);
            return Err(error);
        }
        if on_incomplete == OnIncomplete::Suspend {
            self.evaluator.suspend(world);
            self.is_suspended = true;
            return Ok(TickStatus::Suspended);
        }
        self.undo(world, queue);
        match on_incomplete {
            OnIncomplete::Error => Err(TickError::out_of_budget(world.tick)),
            _ => Ok(TickStatus::RolledBack),
        }
    }

    /// Undoes a try in which a veto has stopped one of the host's `Destroy` facts. Each frame in which that happens
    /// costs another try, so after a late frame the remaining frames are left to the next tick.
    #[cold]
    fn restart_for_survivors(&mut self, world: &mut World, queue: &mut Queue) {
        let (frame, doomed) = (queue.roots.late_frame(), mem::take(&mut self.evaluator.closer.doomed));
        self.undo(world, queue);
        self.evaluator.closer.doomed = doomed;
        if let Some(frame) = frame {
            self.postpone(world, queue, frame + 1);
        }
    }

    /// Leaves this frame and the later ones to the next tick.
    fn postpone(&mut self, world: &World, queue: &mut Queue, frame: u64) {
        if queue.put_back_from(&world.schema, frame) {
            self.search.iter_mut().for_each(|search| search.forget(|root| !queue.roots.contains(root)));
        }
    }

    /// Between two tries, makes the tick keep to a smaller input budget.
    #[cold]
    pub fn narrow(&mut self, world: &World, queue: &mut Queue, budget: (usize, Admission)) {
        if !self.is_suspended && queue.narrow(world, self.facts_mut(), budget) {
            self.search.iter_mut().for_each(|search| search.forget(|root| root.rank() == 0));
        }
    }

    /// Starts the search after a failed try, or gives the search the try that has just ended.
    /// Returns whether that try may commit.
    #[cold]
    fn recover(
        &mut self,
        world: &mut World,
        queue: &mut Queue,
        ended: Flow,
        on_failure: OnFailure,
    ) -> Result<bool, TickError> {
        let Some(mut search) = self.search.take() else {
            self.undo(world, queue);
            self.search = Some(Box::default());
            return Ok(false);
        };
        let faults = mem::take(&mut search.diagnosis).faults;
        let has_run_away = faults.last().is_some_and(|fault| matches!(fault.cause, Cause::Guardrail { .. }));
        search.count_try(WORK_OF_A_FAULT * faults.len() as u64 + u64::from(has_run_away) * self.evaluator.work());

        // The next tick may manage the running frame, with fresh guardrails and a fresh search.
        let is_too_long = ended.is_err() && (search.is_exhausted() || faults.last().is_some_and(Fault::is_overload));
        if let Some(frame) = queue.roots.late_frame().filter(|_| is_too_long) {
            self.search = Some(search);
            self.undo(world, queue);
            self.postpone(world, queue, frame);
            return Ok(false);
        }
        let has_passed = faults.is_empty();
        let progress = match has_passed {
            true => search.after_pass(&mut self.participants(world, queue)),
            false => self.examine(world, queue, &mut search, faults),
        };
        let error = match progress {
            Progress::TryAgain => {
                self.search = Some(search);
                None
            }
            Progress::Done => {
                let mut errors = search.finish(&mut self.participants(world, queue));
                if errors.is_empty() || on_failure == OnFailure::Isolate {
                    self.failures.append(&mut errors);
                    return Ok(true);
                }
                TickError::merge(errors)
            }
            Progress::Stuck(error) => {
                let others = search.finish(&mut self.participants(world, queue));
                TickError::merge([error].into_iter().chain(others))
            }
        };
        if has_passed {
            self.undo(world, queue);
        }
        error.map_or(Ok(false), Err)
    }

    /// Undoes a try that had these faults, and lets the search look at its trace.
    fn examine(&mut self, world: &mut World, queue: &mut Queue, search: &mut Search, faults: Vec<Fault>) -> Progress {
        let mut tracer = self.tracing.tracer.take().expect("a search is traced");
        let (state, spawns) = (&mut self.evaluator.state, &mut tracer.current.spawns);
        let mut others = state.stamps_besides_facts(&world.schema);
        others.extend(self.evaluator.stacks.stamps(&mut state.outbox.sent));
        let last_spawn = spawns.last().map_or(0, |spawn| spawn.serial);
        spawns.extend(state.outbox.spawns.get_mut().iter().filter(|spawn| spawn.serial > last_spawn));
        let overwrites = mem::take(&mut self.evaluator.overwriter.applied);

        self.evaluator.abort(world);
        tracer.swap_facts(self.facts_mut());
        let mut evidence = Evidence::new(world, &tracer.current, others, &overwrites, &faults);
        let progress = search.after_failure(faults, &mut evidence, &mut self.participants(world, queue));
        drop(evidence);
        tracer.swap_facts(self.facts_mut());
        self.tracing.tracer = Some(tracer);
        self.take_roots_back(world, queue);
        search.settle(&mut self.participants(world, queue));
        progress
    }

    fn participants<'a>(&'a mut self, world: &'a mut World, queue: &'a mut Queue) -> Participants<'a> {
        let Self { evaluator, schedule, undone_spawns, .. } = self;
        Participants { world, queue, schedule, skipped_calls: &mut evaluator.selector.blamed, undone_spawns }
    }

    /// Forgets the try, and gives its roots back to the queue.
    fn undo(&mut self, world: &mut World, queue: &mut Queue) {
        self.evaluator.abort(world);
        self.take_roots_back(world, queue);
    }

    fn take_roots_back(&mut self, world: &World, Queue { roots, .. }: &mut Queue) {
        roots.begin_holding();
        self.facts_mut().take_roots(|fact, stamp, value| roots.put_back(&world.schema, fact, stamp, value));
        (self.is_suspended, self.has_retried) = (false, true);
        self.search.iter_mut().for_each(|search| search.diagnosis = Default::default());
        self.evaluator.closer.doomed.forget_vetoes();
        #[cfg(feature = "parallel")]
        self.team.iter_mut().for_each(|team| team.discard());
        let load = self.evaluator.load();
        self.peak.note(load);
        if load > RUNAWAY {
            self.release_memory(world);
        }
    }

    /// Between tries, replaces the working memory.
    fn release_memory(&mut self, world: &World) {
        let fresh = Evaluator::new(world, &self.schedule, *self.guardrails());
        let mut old = mem::replace(&mut self.evaluator, fresh);
        self.evaluator.selector.blamed = mem::take(&mut old.selector.blamed);
        let facts = &mut old.state.facts;
        facts.waiting.iter().for_each(|&fact| self.facts_mut().inbox(fact).append(facts.lists.get_mut(fact)));
        drop(old);
        self.tracing.tracer.iter_mut().for_each(|tracer| tracer.current = Trace::new(&world.schema));
        self.room.make_in(&mut self.evaluator);
    }

    /// Between ticks, gives back all the working memory but what is reserved.
    pub fn shrink(&mut self, world: &World, published: &mut Published) {
        self.evaluator.selector.blamed.shrink_to_fit();
        self.release_memory(world);
        self.room.make_in_published(published);
        self.tracing.tracer.iter_mut().for_each(|tracer| tracer.drops_last = true);
        #[cfg(feature = "parallel")]
        (self.team = self.team.as_ref().and_then(|team| team.twin(&world.schema)).map(Box::new));
    }

    pub fn reserve(&mut self, room: Room, published: &mut Published) {
        room.make_in(&mut self.evaluator);
        room.make_in_published(published);
        self.room = room;
    }

    /// The load of the tick that has run.
    #[inline]
    pub fn load(&self) -> u64 {
        self.evaluator.load()
    }

    /// Drops the tick that has begun. The queue still has its roots.
    pub fn abandon(&mut self, world: &mut World, queue: &mut Queue) {
        self.undo(world, queue);
        self.forget_tries();
        self.failures.clear();
    }

    #[cold]
    fn forget_tries(&mut self) {
        self.evaluator.selector.blamed.clear();
        self.evaluator.closer.doomed.forget_vetoes();
        (self.search, self.has_retried) = (None, false);
    }

    /// Commits the tick that has run, and returns how many mutations it has. Its [`report`](Self::report) is still due.
    #[inline]
    pub fn commit(&mut self, world: &mut World, queue: &mut Queue, published: &mut Published) -> u64 {
        queue.roots.set_retries(world);
        if !self.schedule.derived.is_empty() {
            self.evaluator.state.transaction.commit_reads(world);
        }
        let mutations = commit::publish(&mut self.evaluator.state, world, published) as u64;
        if self.facts().is_traced {
            self.keep_trace(world, queue, mutations);
        }
        self.facts_mut().clear();
        if self.has_retried {
            self.forget_tries();
        }
        mutations
    }

    #[inline(never)]
    fn keep_trace(&mut self, world: &World, queue: &Queue, mutations: u64) {
        let report = TickReport { tick: world.tick - 1, mutations, ..self.counts(queue) };
        let Some(trace) = self.tracing.keep(&world.schema, &mut self.evaluator.state.facts, report) else { return };
        trace.blamed_calls.extend(&self.evaluator.selector.blamed);
        trace.over_budget.clone_from(&self.evaluator.selector.turns.waiting);
        trace.late.extend(queue.parked());
    }

    /// The counts so far, with the errors that have been isolated since the last report.
    #[inline]
    pub fn report(&mut self, tick: u64, queue: &Queue, status: TickStatus) -> TickReport {
        TickReport { tick, status, failures: mem::take(&mut self.failures), ..self.counts(queue) }
    }

    #[inline]
    fn counts(&self, queue: &Queue) -> TickReport {
        let counts = TickReport::of(&self.evaluator.state, self.evaluator.cycles.most_repeats + 1);
        TickReport { backlog: queue.waiting(), ..counts }
    }
}

/// How a try has ended. `Err` holds a panic.
type Ended = std::thread::Result<Flow>;

/// Runs a try, from its start if it `is_new`, and otherwise from where it paused.
#[inline(always)]
fn drive(
    evaluator: &mut Evaluator,
    world: &mut World,
    schedule: &Schedule,
    roots: &mut Roots,
    is_new: bool,
    hook: &mut impl Hook,
) -> Ended {
    panic::catch_unwind(AssertUnwindSafe(|| {
        if !is_new {
            return evaluator.resume(world, schedule, roots, hook);
        }
        evaluator.begin(world, schedule, roots, hook)?;
        evaluator.run(world, schedule, roots, hook)
    }))
}
