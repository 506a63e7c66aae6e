//! The real engine, linked and driven in several ways.

use std::collections::BTreeSet;

use cascade::{
    Blamed, Cause, Entity, Linker, OnFailure, OnIncomplete, Prefab, Refusal, Schema, Simulation, Threads, TickError,
    TickOptions, TickReport, TickStatus, WaitingStack, failure::AnyFact,
};

use super::{
    Action, LookUp, Port, Program,
    port::{Subscriber, TimerPort},
    referee::Referee,
    view::{Between, Failure, StackView, View},
};
use crate::{
    model::{Counts, FaultKind, InputBudget, Outputs, Root, Site, Type, Value, Weather},
    rule_sets::Born,
};

pub struct Engine<'a> {
    pub name: &'static str,
    sim: Simulation,
    ports: &'a [Port],
    look_ups: &'a [LookUp],
    on_failure: OnFailure,
    /// Draws the work budgets, if there are any.
    budgets: Option<fastrand::Rng>,
    /// Whether it mispredicts each tick and goes back to a snapshot, and begins without the input budget.
    rewinds: bool,
    subscribers: Vec<(Type, Subscriber)>,
    /// Whether it has been suspended after a first step, and rolled back from there.
    pub has_paused_late: bool,
    pub has_rolled_back_late: bool,
}

impl<'a> Engine<'a> {
    pub fn variants(program: &'a Program, global: &Value, seed: u64) -> Vec<Self> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let [forwards, backwards] = program.schemas.clone();
        let threads = [1, 8, 2, 2, 8, 1, 2, 8][seed as usize % 8];
        let mut modes = [OnFailure::Return, OnFailure::Isolate];
        modes.rotate_left(seed as usize / 2 % 2);
        let variants = [
            ("first", forwards, modes[0], None, false, None),
            ("reversed and rewound", backwards, modes[1], None, true, None),
            ("threaded", shuffled(program, &mut rng), modes[0], None, false, Some(threads)),
            ("threaded and suspended", shuffled(program, &mut rng), modes[1], Some(rng.fork()), false, Some(threads)),
            ("shuffled and suspended", shuffled(program, &mut rng), modes[0], Some(rng.fork()), false, None),
        ];
        let (ports, look_ups) = (&program.ports[..], &program.look_ups[..]);
        let start = |(name, schema, on_failure, budgets, rewinds, threads): (_, _, _, Option<_>, _, Option<_>)| {
            let mut builder = Simulation::builder(schema).seed(seed).resource(Weather::default());
            builder = builder.tracing(threads.is_none() && name != "first" && seed % 2 == 1);
            if let Some(count) = threads {
                builder = builder.threads(Threads::new(count).unwrap().eager());
            }
            let builder = Port::find(ports, global.ty).give_global.expect("an output is given")(builder, global);
            let mut sim = builder.build().unwrap();
            let subscribed = ports.iter().filter(|_| budgets.is_some());
            let subscribers = subscribed.filter_map(|port| Some((port.ty, port.subscribe?(&mut sim)))).collect();
            let (has_paused_late, has_rolled_back_late) = (false, false);
            Self {
                name,
                sim,
                ports,
                look_ups,
                on_failure,
                budgets,
                rewinds,
                subscribers,
                has_paused_late,
                has_rolled_back_late,
            }
        };
        variants.into_iter().map(start).collect()
    }

    /// The error is the entity that has one of the unique keys.
    pub fn spawn(&mut self, outputs: &[Value]) -> Result<Entity, Entity> {
        let mut prefab = Prefab::new();
        for output in outputs {
            Port::find(self.ports, output.ty).insert.expect("an output is given")(&mut prefab, output);
        }
        self.sim.spawn_prefab(prefab).map_err(|refusal| match refusal {
            Refusal::KeyTaken { holder, .. } => holder,
            _ => panic!("no game is refused in this way: {refusal}"),
        })
    }

    /// Gives the timer's handle.
    pub fn set_timer(&mut self, ticks: u32, entity: Entity, fact: &Value) -> Value {
        let port = Port::find(self.ports, fact.ty).timers.as_ref().expect("a timer is for a fact");
        (port.after)(&mut self.sim, ticks, entity, fact)
    }

    /// Tells whether the action has cancelled a timer.
    pub fn act(&mut self, action: &Action) -> bool {
        match *action {
            Action::Emit(entity, ref fact) => {
                Port::find(self.ports, fact.ty).emit.expect("an input is a fact")(&mut self.sim, entity, fact);
            }
            Action::SetRelevance(entity, relevance) => self.sim.set_relevance(entity, relevance),
            Action::SetWeather(weather) => *self.sim.resource_mut() = weather,
            Action::Cancel(ref timer) => return (TimerPort::find(self.ports, timer).cancel)(&mut self.sim, timer),
        }
        false
    }

    pub fn between(&self, timers: &[Value]) -> Between {
        Between { answers: self.answers(), pending_timers: self.sim.timer_count(), due: self.due(timers) }
    }

    fn due(&self, timers: &[Value]) -> Vec<Option<u64>> {
        timers.iter().map(|timer| (TimerPort::find(self.ports, timer).due)(&self.sim, timer)).collect()
    }

    /// Calls `tick_with` until the tick commits. First it holds the tick up for each of the `late` frames.
    pub fn tick(&mut self, referee: &Referee, budget: InputBudget, late: &[Vec<Action>]) -> View {
        if self.rewinds {
            self.mispredict(late.first().map_or(&[], |frame| frame));
        }
        let handles = &referee.handles;
        let (tick, mut before) = (self.sim.tick_number(), self.view(handles));
        if self.rewinds && !late.is_empty() {
            self.hold_up(None, false);
        }
        for (position, frame) in late.iter().enumerate() {
            self.hold_up(budget, self.budgets.is_some() && position + 1 == late.len());
            frame.iter().for_each(|action| _ = self.act(action));
        }
        // The step in which the tick is suspended, or 0, and the latest in which the host's view has been checked.
        let (mut failures, mut step, mut checked_step, mut may_roll_back) = (Vec::<Failure>::new(), 0, 1, true);
        for call in 0.. {
            let rolls_back_late = step > 1 && may_roll_back && (tick + call) % 3 == 0;
            let options = self.options(call, budget, rolls_back_late);
            let result = self.sim.tick_with(&options);
            let status = result.as_ref().ok().map(|report| (report.status, report.steps));
            let has_rolled_back_late = step > 1 && matches!(status, Some((TickStatus::RolledBack, _)));
            step = if let Some((TickStatus::Suspended, steps)) = status { steps } else { 0 };
            may_roll_back &= !has_rolled_back_late;
            self.has_rolled_back_late |= has_rolled_back_late;
            self.has_paused_late |= step > 1;
            let known = failures.len();
            match result {
                Err(error) => {
                    assert!(
                        failures.iter().all(Failure::takes_back),
                        "the {} engine fails tick {tick} twice: {error}",
                        self.name
                    );
                    failures.extend(error.split().iter().map(|error| self.failure(error)));
                }
                Ok(report) => {
                    failures.extend(report.failures.iter().map(|error| self.failure(error)));
                    if report.status == TickStatus::Committed {
                        let born = self.sim.schema().has_event::<Born>().then(|| self.sim.events::<Born>());
                        let born = born.into_iter().flatten().map(|(entity, _)| entity);
                        let view = self.view(&handles.iter().copied().chain(born).collect());
                        assert_eq!((report.tick, self.sim.tick_number()), (tick, tick + 1));
                        assert_eq!(report.mutations, view.mutations.values().flatten().count() as u64);
                        self.check_subscribers(&view, tick);
                        let due = self.due(&referee.timers);
                        return View { failures, counts: counts(&report), backlog: report.backlog, due, ..view };
                    }
                }
            }
            let is_new_moment = call < 2 || has_rolled_back_late || step > checked_step;
            checked_step = checked_step.max(step);
            if failures[known..].iter().any(Failure::takes_back) {
                before = self.view(handles);
            } else if is_new_moment {
                assert_eq!(self.view(handles).compare(&before), Ok(()), "the {} engine in tick {tick}", self.name);
            }
        }
        unreachable!("the calls are endless")
    }

    /// Makes a call that is too short to commit.
    fn hold_up(&mut self, budget: InputBudget, suspends: bool) {
        let on_incomplete = if suspends { OnIncomplete::Suspend } else { OnIncomplete::RollBack };
        let options = self.admitting(budget).work_budget(1).on_incomplete(on_incomplete);
        assert_ne!(self.sim.tick_with(&options).unwrap().status, TickStatus::Committed);
    }

    fn check_subscribers(&self, view: &View, tick: u64) {
        for (output, read) in &self.subscribers {
            let mut lists = [read(), view.mutations.get(output).cloned().unwrap_or_default()];
            lists.iter_mut().for_each(|changes| changes.sort_by_key(|change| change.entity));
            assert_eq!(lists[0], lists[1], "tick {tick}: a subscriber of the {} engine", self.name);
        }
    }

    fn mispredict(&mut self, actions: &[Action]) {
        let snapshot = self.sim.snapshot().unwrap();
        for action in actions {
            self.spawn(&[]).unwrap();
            self.act(action);
            self.sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
        }
        self.sim.restore(&snapshot).unwrap();
    }

    pub fn state_hash(&mut self) -> u64 {
        self.sim.state_hash().unwrap()
    }

    fn admitting(&self, budget: InputBudget) -> TickOptions {
        let options = TickOptions::new().on_failure(self.on_failure);
        budget.into_iter().fold(options, |options, (inputs, order)| options.input_budget(inputs, order))
    }

    /// Work budgets grow with the calls, so that a storm ends soon.
    fn options(&mut self, call: u64, budget: InputBudget, rolls_back: bool) -> TickOptions {
        let options = self.admitting(budget);
        let Some(rng) = &mut self.budgets else { return options };
        let rolls_back = rolls_back || (call < 8 && rng.u8(..8) == 0);
        let on_incomplete = if rolls_back { OnIncomplete::RollBack } else { OnIncomplete::Suspend };
        options.work_budget(rng.u64(1..8 + call)).on_incomplete(on_incomplete)
    }

    fn view(&self, handles: &BTreeSet<Entity>) -> View {
        let outputs_of =
            |entity| self.ports.iter().filter_map(move |port| Some((port.ty, (port.get)(&self.sim, entity)?)));
        let (living, dead): (Vec<_>, Vec<_>) = handles.iter().partition(|&&entity| self.sim.is_alive(entity));
        assert_eq!(living.len(), self.sim.state().entity_count() + 1, "an unknown entity is alive");
        assert_eq!(dead.into_iter().flat_map(outputs_of).next(), None, "a dead entity has an output");

        let outputs: Outputs = living.into_iter().map(|entity| (entity, outputs_of(entity).collect())).collect();
        let mutations = self.ports.iter().map(|port| (port.ty, (port.mutations)(&self.sim)));
        let events = self.ports.iter().map(|port| (port.ty, (port.events)(&self.sim)));
        View {
            outputs,
            mutations: mutations.filter(|(_, list)| !list.is_empty()).collect(),
            events: events.filter(|(_, list)| !list.is_empty()).collect(),
            stacks: self.sim.waiting().map(|stack| self.stack(stack)).collect(),
            answers: self.answers(),
            ..View::default()
        }
    }

    fn answers(&self) -> Vec<String> {
        self.look_ups.iter().map(|look_up| (look_up.engine)(self.sim.state())).collect()
    }

    fn value(&self, fact: &AnyFact) -> Value {
        self.ports.iter().find_map(|port| (port.recognise)(fact)).expect("each type has a port")
    }

    fn stack(&self, stack: &WaitingStack) -> StackView {
        let facts = stack.facts().map(|fact| (fact.entity(), self.value(fact))).collect();
        StackView { entity: stack.entity(), awaited: stack.awaited_name(), facts }
    }

    fn failure(&self, error: &TickError) -> Failure {
        let kind = match error.cause() {
            Cause::Conflict { .. } => FaultKind::Conflict,
            Cause::Tie { .. } => FaultKind::Tie,
            Cause::Committer(_) => FaultKind::Committer,
            Cause::Panic(_) => FaultKind::Panic,
            Cause::Clash { .. } => FaultKind::Clash,
            Cause::Invariant(_) => FaultKind::Invariant,
            _ => panic!("no game fails in this way: {error}"),
        };
        assert!(!error.blamed().is_empty(), "the failure would repeat for ever: {error}");
        let (mut blamed, mut undone, mut stacks) = (Vec::new(), Outputs::new(), Vec::new());
        let mut retries = error.retries().iter();
        for root in error.blamed() {
            match root {
                Blamed::Input(fact) => blamed.push(Root::Input(fact.entity(), self.value(fact))),
                Blamed::Timer(fact) => {
                    let failures = retries.next().expect("it comes again").failures() - 1;
                    blamed.push(Root::Due { entity: fact.entity(), fact: self.value(fact), failures });
                }
                Blamed::Call { rule, entity } => blamed.push(Root::Call(rule.name(), *entity)),
                Blamed::Spawn { entity, outputs } => {
                    let outputs =
                        self.ports.iter().filter_map(|port| Some((port.ty, (port.get_from_prefab)(outputs)?)));
                    undone.insert(*entity, outputs.collect());
                    blamed.push(Root::Spawn(*entity));
                }
                Blamed::Stack(stack) => stacks.push(self.stack(stack)),
                _ => panic!("no game has such a root: {error}"),
            }
        }
        let site = match *error.cause() {
            Cause::Clash { entities, .. } => Site::Pair(entities),
            _ => Site::Call(error.rule().expect("the other causes have a rule").name(), error.entity()),
        };
        let retries = error.retries().iter().map(|retry| retry.due()).collect();
        Failure { kind, site, blamed, retries, undone, stacks }
    }
}

fn shuffled(program: &Program, rng: &mut fastrand::Rng) -> Schema {
    let mut features = program.features.clone();
    rng.shuffle(&mut features);
    features.into_iter().fold(Linker::new(), Linker::feature).link().unwrap()
}

fn counts(report: &TickReport) -> Counts {
    let &TickReport { accepted, duplicates, rejected, vetoed, calls, skipped, passes, steps, .. } = report;
    Counts { accepted, duplicates, rejected, vetoed, calls, skipped, passes, steps }
}
