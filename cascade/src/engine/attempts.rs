//! Gets a tick to commit: suspends it, repeats it to find a fault, and retries it without the culprits.

use std::{
    any::Any,
    mem,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
};

#[cfg(feature = "parallel")]
use super::threads::{Team, Threads};
use super::{
    Blamed, Cause, Evaluator, Flow, Guardrails, Hook, OnFailure, OnIncomplete, Queue, Schedule, Task, TickError,
    TickOptions, TickReport, TickStatus, Trace, commit,
    failure::{
        Counted, Culprits, Diagnosis, Fault,
        blame::{Evidence, History, blamed_fact},
    },
    hook::{Halt, Plain},
    meter::Meter,
    schedule::TaskOrder,
    supervisor::Supervisor,
    trace::Tracer,
    waits,
};
use crate::{
    AnyFact, Entity, Prefab,
    base::Stamp,
    facts::FactStore,
    storage::Owned,
    world::{Published, World},
};

/// A try that has made this many facts has taken memory that the game itself may never need.
const RUNAWAY: u32 = 1 << 20;

pub(crate) struct Engine {
    evaluator: Evaluator,
    /// Forks share it.
    schedule: Arc<Schedule>,
    is_suspended: bool,
    /// Whether the host has turned tracing on, and whether a recording wants the causes of events.
    is_tracing: bool,
    pub traces_events: bool,
    tracer: Option<Box<Tracer>>,
    /// Present if the running try repeats a failed one, or the next one will.
    diagnosis: Option<Box<Diagnosis>>,
    history: History,
    /// What has been isolated and not yet reported.
    failures: Vec<TickError>,
    /// How many of the host's spawns errors have undone.
    pub undone_spawns: u64,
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
            is_tracing: false,
            traces_events: false,
            tracer: None,
            diagnosis: None,
            history: History::default(),
            failures: Vec::new(),
            undone_spawns: 0,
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

    /// Makes a twin in which no tick has begun trace as `source` does, and know what its failed tries have found.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        // Without `..`, so that a new field cannot be forgotten.
        let Self {
            evaluator,
            schedule: _,
            is_suspended: _,
            is_tracing,
            traces_events: _,
            tracer: _,
            diagnosis,
            history,
            failures: _,
            undone_spawns: _,
            #[cfg(feature = "parallel")]
                team: _,
            #[cfg(feature = "parallel")]
                shared_schedule: _,
        } = source;
        self.set_tracing(*is_tracing);
        (self.diagnosis, self.history) = (diagnosis.is_some().then(Box::default), *history);
        if !evaluator.selector.blamed.is_empty() {
            self.blamed_calls().clone_from(&evaluator.selector.blamed);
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

    /// Between ticks, for making a recorded tick's writes again.
    #[cfg(feature = "serde")]
    pub fn transaction(&mut self) -> &mut crate::world::Transaction {
        &mut self.evaluator.state.transaction
    }

    /// Runs invariants on a committed state, and leaves a tick that has begun alone.
    #[cfg(feature = "serde")]
    pub fn judge(&self, schema: &crate::Schema) -> super::Judge<'_> {
        super::Judge::new(schema, &self.schedule, self.guardrails())
    }

    #[inline]
    pub fn is_suspended(&self) -> bool {
        self.is_suspended
    }

    /// Whether a tick without facts would call no rule and leave no trace.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.schedule.always_woken.is_empty() && !self.is_tracing
    }

    pub fn is_tracing(&self) -> bool {
        self.is_tracing
    }

    pub fn set_tracing(&mut self, is_on: bool) {
        if mem::replace(&mut self.is_tracing, is_on) != is_on {
            self.tracer.iter_mut().for_each(|tracer| (tracer.last, tracer.is_timed) = (None, false));
        }
    }

    /// The last committed tick, if it was traced from start to end. It is empty once it has been forgotten.
    pub fn trace(&self) -> Option<&Trace> {
        self.tracer.as_ref()?.last.as_ref()
    }

    /// The state no longer follows from the last tick.
    #[inline]
    pub fn forget_trace(&mut self) {
        self.tracer.iter_mut().flat_map(|tracer| &mut tracer.last).for_each(Trace::clear);
    }

    /// The root calls that are left out of the running tick, by rule and subject.
    pub fn blamed_calls(&mut self) -> &mut hashbrown::HashSet<(u32, Entity)> {
        &mut self.evaluator.selector.blamed
    }

    /// Works on the tick whose roots `queue` has sealed. If the status is `Committed`, [`commit`](Self::commit)
    /// must follow.
    #[inline]
    pub fn run(
        &mut self,
        world: &mut World,
        queue: &mut Queue,
        options: &TickOptions,
    ) -> Result<TickStatus, TickError> {
        let mut meter = Meter::start(options);
        loop {
            match self.attempt(world, queue, &mut meter, options.on_failure) {
                Ok(()) => return Ok(TickStatus::Committed),
                Err(Halt::Paused) => return self.pause(world, queue, options.on_incomplete),
                Err(Halt::Failed) => self.recover(world, queue, options.on_failure)?,
                Err(Halt::Spared) => self.undo(world, queue, |_| true, |_, _, _| {}),
            }
        }
    }

    /// Begins a try, or resumes the suspended one.
    #[inline]
    fn attempt(&mut self, world: &mut World, queue: &Queue, meter: &mut Option<Meter>, on_failure: OnFailure) -> Flow {
        let roots = (!mem::take(&mut self.is_suspended)).then_some(queue);
        if roots.is_some() {
            self.evaluator.state.facts.is_traced = self.is_tracing || self.traces_events || self.diagnosis.is_some();
        }
        let has_threads = cfg_select! {
            feature = "parallel" => self.team.is_some(),
            _ => false,
        };
        let ended = if meter.is_none() && !self.facts().is_traced && !has_threads {
            drive(&mut self.evaluator, world, &self.schedule, roots, &mut Plain)
        } else {
            self.supervise(world, roots, meter.get_or_insert_with(Meter::unlimited), on_failure)
        };
        ended.unwrap_or_else(|payload| self.note_panic(payload))
    }

    #[inline(never)]
    fn supervise(
        &mut self,
        world: &mut World,
        roots: Option<&Queue>,
        meter: &mut Meter,
        on_failure: OnFailure,
    ) -> Ended {
        let (schedule, mut tracer) = (&*self.schedule, None);
        if self.evaluator.state.facts.is_traced {
            let tracer = tracer.insert(&mut **self.tracer.get_or_insert_with(|| Box::new(Tracer::new(&world.schema))));
            if roots.is_some() {
                tracer.begin(world, self.is_tracing);
            }
        }
        if let Some(diagnosis) = &mut self.diagnosis {
            diagnosis.isolates = on_failure == OnFailure::Isolate;
            if !diagnosis.isolates && !diagnosis.faults.is_empty() {
                return Ok(Err(Halt::Failed));
            }
        }
        #[cfg(feature = "parallel")]
        let schedule = match &self.shared_schedule {
            Some(shared) if roots.is_some() && tracer.is_none() && !meter.is_limited() => &**shared,
            _ => schedule,
        };
        let guardrails = self.evaluator.limits.guardrails;
        let mut supervisor = Supervisor {
            schedule,
            guardrails: &guardrails,
            meter,
            tracer,
            #[cfg(feature = "parallel")]
            team: self.team.as_deref_mut().filter(|_| self.diagnosis.is_none()).map(Team::begin),
            diagnosis: self.diagnosis.as_deref_mut(),
        };
        drive(&mut self.evaluator, world, schedule, roots, &mut supervisor)
    }

    /// A diagnosis catches the panics of rules itself, so what it gets here comes from a field's `Eq` or `Hash`.
    #[cold]
    fn note_panic(&mut self, payload: Box<dyn Any + Send>) -> Flow {
        let overwrite = self.evaluator.overwriter.suspect.take();
        if let (Some(diagnosis), schedule) = (&mut self.diagnosis, &self.schedule) {
            let (cause, all) = (Cause::of_panic(payload), Culprits::BusiestRoot(Counted::ALL));
            diagnosis.faults.push(
                match (
                    self.evaluator.agenda.current().map(|task| schedule.tasks[task]),
                    overwrite.or(self.evaluator.closer.suspect()),
                ) {
                    (_, Some(suspect)) => Fault::new(cause, Culprits::Facts(vec![suspect])),
                    (Some(Task::Run(rule)), _) => {
                        Fault { rule: Some(schedule.rules[rule as usize].bound.number), ..Fault::new(cause, all) }
                    }
                    _ => Fault::new(cause, all),
                },
            );
        }
        Err(Halt::Failed)
    }

    #[cold]
    fn pause(
        &mut self,
        world: &mut World,
        queue: &Queue,
        on_incomplete: OnIncomplete,
    ) -> Result<TickStatus, TickError> {
        if on_incomplete == OnIncomplete::Suspend {
            self.evaluator.agenda.put_back();
            self.evaluator.hide(world);
            self.is_suspended = true;
            return Ok(TickStatus::Suspended);
        }
        self.undo(world, queue, |_| true, |_, _, _| {});
        match on_incomplete {
            OnIncomplete::Error => Err(TickError::out_of_budget(world.tick)),
            _ => Ok(TickStatus::RolledBack),
        }
    }

    /// Makes ready the try that follows a failed one, or returns the error that the host must see first.
    #[cold]
    fn recover(&mut self, world: &mut World, queue: &mut Queue, on_failure: OnFailure) -> Result<(), TickError> {
        let Some(Diagnosis { mut faults, .. }) = self.diagnosis.take().map(|diagnosis| *diagnosis) else {
            self.undo(world, queue, |_| true, |_, _, _| {});
            self.diagnosis = Some(Box::default());
            return Ok(());
        };
        faults.truncate(if on_failure == OnFailure::Isolate { usize::MAX } else { 1 });
        let mut errors = self.blame(world, queue, faults);
        // A tick that keeps failing would make each of its tries twice.
        self.diagnosis = (self.history.tries > 1).then(Box::default);
        if on_failure == OnFailure::Return {
            return Err(errors.swap_remove(0));
        }
        self.failures.append(&mut errors);
        Ok(())
    }

    /// Turns the faults into errors, and takes what they blame out of the tick.
    fn blame(&mut self, world: &mut World, queue: &mut Queue, faults: Vec<Fault>) -> Vec<TickError> {
        let tracer = self.tracer.as_mut().expect("a diagnosis is traced");
        let mut others = self.evaluator.state.stamps_besides_facts(&world.schema);
        others.extend(self.evaluator.stacks.stamps());
        let last_spawn = tracer.current.spawns.last().map_or(0, |spawn| spawn.serial);
        tracer
            .current
            .spawns
            .extend(self.evaluator.state.outbox.spawns.get_mut().iter().filter(|spawn| spawn.serial > last_spawn));
        self.evaluator.abort(world);
        tracer.swap_facts(&mut self.evaluator.state.facts);
        let overwrites = self.evaluator.overwriter.applied(queue);
        let evidence = Evidence { schema: &world.schema, tick: world.tick, trace: &tracer.current, others, overwrites };
        let mut verdict = evidence.blame(faults, &mut self.history);
        tracer.swap_facts(&mut self.evaluator.state.facts);

        self.blamed_calls().extend(verdict.calls.drain(..));
        let mut handed_back = Vec::new();
        let infos = Vec::from_iter(world.schema.facts().iter().map(|fact| fact.info));
        self.requeue(
            world,
            queue,
            |stamp| !verdict.roots.contains_key(&stamp.root),
            |fact, stamp, value| {
                handed_back.push((stamp, AnyFact::new(infos[fact as usize], stamp.entity, value)));
            },
        );
        queue.hand_back(handed_back.len());
        let errors = mem::take(&mut verdict.roots);
        queue.hand_back_overwrites(
            &world.schema,
            |root| errors.contains_key(&root.root),
            |root, number, value| {
                let mut output = Prefab::new();
                output.put(world.schema.outputs()[number as usize].info, value);
                verdict.hand_back(errors[&root.root], Blamed::Overwrite { entity: root.entity, output });
            },
        );
        handed_back.sort_unstable_by_key(|(stamp, _)| stamp.root);
        for (stamp, fact) in handed_back {
            verdict.hand_back(errors[&stamp.root], blamed_fact(stamp, fact));
        }
        for (stack, error) in mem::take(&mut verdict.stacks) {
            if waits::take_back(world, &stack) {
                verdict.hand_back(error, Blamed::Stack(stack));
            }
        }
        for (entity, error) in mem::take(&mut verdict.spawns) {
            verdict.hand_back(error, Blamed::Spawn { entity, outputs: world.take_back(entity) });
            if entity != Entity::GLOBAL {
                world.end_timers_of(entity);
            }
            queue.relevance_changed(entity);
            self.undone_spawns += 1;
        }
        verdict.into_errors()
    }

    /// Forgets the try. The roots that `keep` wants are queued again, and `take` is offered the others
    /// with the number of their type.
    pub fn undo(
        &mut self,
        world: &mut World,
        queue: &Queue,
        keep: impl Fn(Stamp) -> bool,
        take: impl FnMut(u32, Stamp, Owned<'_>),
    ) {
        self.evaluator.abort(world);
        self.requeue(world, queue, keep, take);
    }

    fn requeue(
        &mut self,
        world: &World,
        queue: &Queue,
        keep: impl Fn(Stamp) -> bool,
        take: impl FnMut(u32, Stamp, Owned<'_>),
    ) {
        self.evaluator.state.facts.requeue(keep, |stamp| queue.arrival(stamp), take);
        self.is_suspended = false;
        self.diagnosis.iter_mut().for_each(|diagnosis| **diagnosis = Diagnosis::default());
        #[cfg(feature = "parallel")]
        self.team.iter_mut().for_each(|team| team.discard());
        if self.evaluator.state.outbox.serial.get() > RUNAWAY {
            self.release_memory(world);
        }
    }

    fn release_memory(&mut self, world: &World) {
        let fresh = Evaluator::new(world, &self.schedule, *self.guardrails());
        let mut old = mem::replace(&mut self.evaluator, fresh);
        for &fact in &old.state.facts.waiting {
            self.facts_mut().inbox(fact).append(old.state.facts.lists.get_mut(fact));
        }
        *self.blamed_calls() = old.selector.blamed;
        self.evaluator.closer.doomed = old.closer.doomed;
        self.tracer.iter_mut().for_each(|tracer| tracer.current = Trace::new(&world.schema));
    }

    /// Drops the tick that has begun, with all its roots.
    pub fn abandon(&mut self, world: &mut World, queue: &Queue) {
        self.undo(world, queue, |_| false, |_, _, _| {});
        self.forget_failures();
        self.failures.clear();
    }

    #[cold]
    fn forget_failures(&mut self) {
        self.blamed_calls().clear();
        (self.diagnosis, self.history) = (None, History::default());
    }

    /// Commits the tick that has run, and reports on it.
    #[inline]
    pub fn commit(&mut self, world: &mut World, queue: &Queue, published: &mut Published) -> TickReport {
        let mut report = self.report(world, queue, TickStatus::Committed);
        report.mutations = commit::publish(&mut self.evaluator.state, world, published) as u64;
        if self.facts().is_traced {
            self.keep_trace(world, queue, &report);
        }
        self.facts_mut().clear();
        if self.diagnosis.is_some() || self.history.tries > 0 || !self.evaluator.selector.blamed.is_empty() {
            self.forget_failures();
        }
        report
    }

    #[inline(never)]
    fn keep_trace(&mut self, world: &World, queue: &Queue, report: &TickReport) {
        let Some(tracer) = self.tracer.as_mut().filter(|tracer| tracer.is_timed || self.traces_events) else {
            return self.tracer = None;
        };
        self.evaluator.state.facts.archive_closed();
        tracer.swap_facts(&mut self.evaluator.state.facts);
        let is_timed = tracer.is_timed;
        let trace = tracer.keep(&world.schema);
        trace.report = is_timed.then(|| TickReport { failures: Vec::new(), ..*report });
        trace.blamed_calls.extend(&self.evaluator.selector.blamed);
        trace.late.extend(queue.parked());
        for applied in self.evaluator.overwriter.applied(queue) {
            trace.note_overwrite(queue.overwrite(&world.schema, applied.position));
        }
    }

    /// The counts so far, with the errors that have been isolated since the last report.
    #[inline]
    pub fn report(&mut self, world: &World, queue: &Queue, status: TickStatus) -> TickReport {
        let report = TickReport::of(&self.evaluator.state, self.evaluator.cycles.most_repeats + 1);
        TickReport {
            tick: world.tick,
            status,
            backlog: queue.waiting(),
            failures: mem::take(&mut self.failures),
            ..report
        }
    }
}

/// How a try has ended, unless by a panic.
type Ended = std::thread::Result<Flow>;

/// Runs a try: from its start if it is given the queue of its `roots`, and otherwise from where it paused.
#[inline]
fn drive(
    evaluator: &mut Evaluator,
    world: &mut World,
    schedule: &Schedule,
    roots: Option<&Queue>,
    hook: &mut impl Hook,
) -> Ended {
    panic::catch_unwind(AssertUnwindSafe(|| {
        match roots {
            Some(queue) => evaluator.begin(world, schedule, queue, hook)?,
            None => evaluator.show(world),
        }
        evaluator.run(world, schedule, hook)
    }))
}
