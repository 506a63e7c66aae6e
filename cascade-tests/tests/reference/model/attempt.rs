//! One try at a tick. It goes on to the end of a step that has a fault, to find each one that the engine may report.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, VecDeque},
};

use cascade::{Destroy, Entity};

use super::{
    Fault, FaultKind, Kind, Outputs, Policy, Root, Roots, Rule, Schedule, Site, Type, Value, World,
    call::{Call, Effects, Subject},
    facts::{FactId, Ledger, Origin, Way},
    rule::Role,
    schedule::Stage,
    stacks::Stacks,
    type_of,
    world::Decisions,
    writes::Writes,
};

/// The handles that the engine gave to each rule, in order.
#[derive(Clone, Default)]
pub struct NewHandles {
    pub entities: BTreeMap<&'static str, VecDeque<Entity>>,
    pub timers: BTreeMap<&'static str, VecDeque<Value>>,
    made_up: u64,
}

/// The counts of a `TickReport`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub accepted: u64,
    pub duplicates: u64,
    pub rejected: u64,
    pub vetoed: u64,
    pub calls: u64,
    pub skipped: u64,
    pub passes: u32,
    pub steps: u32,
}

pub struct Event {
    pub step: u32,
    pub root: usize,
    /// The rule, if its calls have no order among themselves but that of their roots.
    pub tie: Option<&'static str>,
    pub entity: Entity,
    pub value: Value,
}

pub struct Attempt<'a> {
    pub world: &'a World,
    pub facts: Ledger,
    pub decisions: Decisions,
    pub(super) writes: Writes,
    pub events: Vec<Event>,
    pub faults: Vec<Fault>,
    pub counts: Counts,
    /// The rules that had an effect, and the situations that came up.
    pub reached: BTreeSet<&'static str>,
    /// The root of each entity's last write.
    pub(super) last_roots: BTreeMap<Entity, usize>,
    pub(super) roots: &'a Roots,
    /// The entities that have outlived the host's `Destroy`, each with the position of that frame.
    pub spared: BTreeSet<(usize, Entity)>,
    handles: RefCell<NewHandles>,
    /// The triggers that each rule has had.
    handled: BTreeMap<&'static str, BTreeSet<FactId>>,
    /// The pass of the running `again` cycle, from 0.
    pub(super) pass: u32,
    /// What committers have emitted.
    for_next_step: Vec<(Entity, Value, Origin)>,
    /// Those of the last step, and the outputs that its survivors had before it.
    pub(super) changes: Vec<(Entity, Value, Origin)>,
    pub(super) before_step: Outputs,
    /// Where the running step's changes are among the facts.
    pub(super) first_change: FactId,
    pub(super) stacks: Stacks,
}

impl<'a> Attempt<'a> {
    pub fn run(world: &'a World, schedule: &Schedule, roots: &'a Roots, handles: &NewHandles) -> Self {
        let mut attempt = Self::new(world, roots, handles.clone());
        while let Err(survivors) = attempt.run_frames(schedule) {
            // They get their inputs after all.
            attempt = Self { spared: &attempt.spared | &survivors, ..Self::new(world, roots, handles.clone()) };
        }
        attempt.decisions.timers.sort_by_key(|(root, _)| *root);
        attempt.events.sort_by_key(|event| (event.step, event.root));
        if attempt.faults.is_empty() {
            attempt.keep_equal_values();
            attempt.check_invariants(&schedule.invariants);
        }
        attempt.reached.extend((attempt.facts.all.len() > 2_000).then_some("over 2,000 facts"));
        attempt
    }

    fn new(world: &'a World, roots: &'a Roots, handles: NewHandles) -> Self {
        Self {
            world,
            facts: Ledger::default(),
            decisions: Decisions {
                outputs: world.outputs.clone(),
                stacks: world.stacks.clone(),
                ..Decisions::default()
            },
            writes: Writes::default(),
            events: Vec::new(),
            faults: Vec::new(),
            counts: Counts { passes: 1, ..Counts::default() },
            reached: BTreeSet::new(),
            last_roots: BTreeMap::new(),
            roots,
            spared: BTreeSet::new(),
            handles: RefCell::new(handles),
            handled: BTreeMap::new(),
            pass: 0,
            for_next_step: Vec::new(),
            changes: Vec::new(),
            before_step: Outputs::new(),
            first_change: 0,
            stacks: Stacks::default(),
        }
    }

    /// Runs each frame to its end, unless there is a fault. The error has more entities that must be `spared`.
    fn run_frames(&mut self, schedule: &Schedule) -> Result<(), BTreeSet<(usize, Entity)>> {
        self.note_spawns();
        for (frame, ages) in self.roots.frames().into_iter().enumerate() {
            let mut doomed = self.emit_roots(frame, &ages);
            self.send_consequences(schedule);
            self.close_step(schedule);
            doomed.retain(|entity| !self.writes.destroyed.contains(entity));
            if !doomed.is_empty() {
                return Err(doomed.into_iter().map(|entity| (frame, entity)).collect());
            }
            while self.faults.is_empty() {
                self.write_step();
                if !self.faults.is_empty() || !(self.send_consequences(schedule) || self.send_tops()) {
                    break;
                }
                self.close_step(schedule);
            }
            self.reached.extend((frame == 2).then_some("three frames"));
            if !self.faults.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Sends what the last step's committers emitted and what it changed. Tells whether there was any.
    fn send_consequences(&mut self, schedule: &Schedule) -> bool {
        let (emitted, changes) = (std::mem::take(&mut self.for_next_step), self.take_changes(schedule));
        let has_any = !emitted.is_empty() || !changes.is_empty();
        emitted.into_iter().for_each(|(entity, fact, origin)| self.send(entity, fact, origin, Way::Plain));
        self.first_change = self.facts.all.len();
        changes.into_iter().for_each(|(entity, output, origin)| self.send(entity, output, origin, Way::Plain));
        has_any
    }

    /// Sends the top fact of each stack. Tells whether there was any.
    fn send_tops(&mut self) -> bool {
        let tops = self.pop_stacks();
        let has_any = !tops.is_empty();
        tops.into_iter().for_each(|(entity, fact, origin)| self.send(entity, fact, origin, Way::Stack));
        has_any
    }

    fn close_step(&mut self, schedule: &Schedule) {
        self.counts.steps += 1;
        schedule.stages.iter().for_each(|stage| self.run_stage(stage, &[]));
        self.close_facts();
    }

    pub fn is_fresh(&self, fact: FactId) -> bool {
        self.facts.all[fact].pass == self.pass
    }

    /// A try that fails may spawn more than the one that committed. Those handles are made up.
    pub fn next_entity(&self, rule: &Rule) -> Entity {
        let mut handles = self.handles.borrow_mut();
        let given = handles.entities.get_mut(rule.name).and_then(VecDeque::pop_front);
        handles.made_up += u64::from(given.is_none());
        given.or_else(|| Entity::from_bits(1_000_000 + handles.made_up)).expect("a slot is a handle")
    }

    pub fn next_timer(&self, rule: &Rule) -> Option<Value> {
        self.handles.borrow_mut().timers.get_mut(rule.name)?.pop_front()
    }

    /// Sends the facts of one frame, and gives the entities that lose their inputs to a `Destroy`.
    fn emit_roots(&mut self, frame: usize, ages: &[usize]) -> BTreeSet<Entity> {
        let roots = &self.roots.by_age;
        let mut doomed = BTreeSet::from_iter(ages.iter().filter_map(|age| roots[age].destroys()));
        doomed.retain(|&entity| entity != Entity::GLOBAL && self.decisions.outputs.contains_key(&entity));
        doomed.retain(|&entity| !self.spared.contains(&(frame, entity)));
        for &root in ages {
            if let Root::Input(entity, fact) = &roots[&root]
                && !is_destroy(fact)
            {
                self.reached.extend(self.spared.contains(&(frame, *entity)).then_some("inputs of the spared"));
                if doomed.contains(entity) {
                    self.counts.rejected += 1;
                    continue;
                }
            }
            if let Root::Input(entity, fact) | Root::Due { entity, fact, .. } = &roots[&root] {
                self.send(*entity, fact.clone(), Origin { root, cause: None }, Way::Plain);
            }
        }
        doomed
    }

    fn send(&mut self, entity: Entity, value: Value, origin: Origin, way: Way) {
        let exists = self.decisions.outputs.contains_key(&entity) || self.writes.spawned.contains_key(&entity);
        if !exists || (entity == Entity::GLOBAL && is_destroy(&value)) {
            self.counts.rejected += 1;
        } else {
            self.facts.emit(entity, value, origin, way);
        }
    }

    /// The facts that are `held_back` wait for the next pass.
    fn run_stage(&mut self, stage: &Stage, held_back: &[Type]) {
        match stage {
            Stage::Once(rule) => {
                self.admit_for(rule, held_back);
                self.run_rule(rule);
            }
            Stage::Rounds(rules) => loop {
                let emitted = self.facts.all.len();
                rules.iter().for_each(|rule| self.admit_for(rule, held_back));
                let mut rules = rules.clone();
                rules.sort_by_key(|rule| rule.sight());
                rules.into_iter().for_each(|rule| self.run_rule(rule));
                if self.facts.all.len() == emitted {
                    break;
                }
            },
            Stage::Edits(rules) => self.run_edits(rules),
            Stage::Passes(again, stages) => {
                for pass in 0.. {
                    let visible = |facts: &Ledger| again.iter().flat_map(|ty| facts.admitted(ty)).count();
                    let before = visible(&self.facts);
                    again.iter().for_each(|ty| self.facts.admit(ty, pass));
                    if pass > 0 && visible(&self.facts) == before {
                        break;
                    }
                    self.pass = pass;
                    self.counts.passes = self.counts.passes.max(pass + 1);
                    stages.iter().for_each(|stage| self.run_stage(stage, again));
                }
                self.pass = 0;
                self.facts.all.iter_mut().for_each(|fact| fact.pass = 0);
            }
        }
    }

    /// The calls of one output's committers interleave, oldest fact first.
    fn run_edits(&mut self, rules: &[&Rule]) {
        let mut calls = Vec::new();
        for &rule in rules {
            self.admit_for(rule, &[]);
            calls.extend(self.triggers(rule).into_iter().map(|subject| (rule, subject)));
        }
        calls.retain(|(rule, subject)| self.facts.on(subject.entity, &rule.unless).is_empty());
        calls.sort_by_key(|(_, subject)| subject.origin);
        calls.into_iter().for_each(|(rule, subject)| self.call(rule, &[subject]));
        // To leave `None` as it was is no removal.
        let Writes { written, spawned, .. } = &mut self.writes;
        let held = |entity| self.decisions.outputs.get(&entity).or_else(|| spawned.get(&entity));
        let had = |entity, output| held(entity).is_some_and(|held| held.contains_key(output));
        let is_ours = |output| rules[0].output() == Some(output);
        written.retain(|&(entity, output), value| !is_ours(output) || value.is_some() || had(entity, output));
    }

    fn admit_for(&mut self, rule: &Rule, held_back: &[Type]) {
        for ty in rule.reads().chain((rule.role == Role::Committer).then(type_of::<Destroy>)) {
            if !held_back.contains(&ty) {
                self.facts.admit(ty, self.pass);
            }
        }
    }

    fn run_rule(&mut self, rule: &Rule) {
        let mut subjects = match rule.role {
            Role::Reducer | Role::Modifier | Role::Veto => self.triggers(rule),
            Role::EachTick => self.calls_of(rule).collect(),
            Role::Join | Role::Batch => self.joined(rule),
            Role::Committer => self.affected(rule),
            Role::CommitterOn | Role::Invariant => unreachable!("these have no stage to themselves"),
        };
        subjects.retain(|subject| self.facts.on(subject.entity, &rule.unless).is_empty());
        if matches!(rule.role, Role::Join | Role::Batch | Role::Committer) {
            subjects = self.world.shuffled(subjects);
        }
        match rule.role {
            Role::Batch => {}
            Role::Join | Role::Committer => subjects.sort_by_key(|subject| subject.origin.root),
            _ => subjects.sort_by_key(|subject| subject.origin),
        }
        let size = if rule.role == Role::Batch { subjects.len().max(1) } else { 1 };
        subjects.chunks(size).for_each(|batch| self.call(rule, batch));
        if rule.role == Role::Modifier {
            self.facts.admit_where(rule.when[0][0], self.pass, |fact| fact.way != Way::Plain);
        }
    }

    fn triggers(&mut self, rule: &Rule) -> Vec<Subject> {
        let handled = self.handled.entry(rule.name).or_default();
        let facts = self.facts.admitted(rule.when[0][0]).filter(|&id| handled.insert(id));
        let facts = facts.filter(|&id| {
            let (fact, sight) = (&self.facts.all[id], rule.sight());
            let is_passed = matches!(&fact.way, Way::Modifier(source) if *source >= sight);
            let is_dropped = fact.dropped_by.as_ref().is_some_and(|by| *by < sight);
            !is_passed && !is_dropped && (rule.pattern)(&fact.value)
        });
        facts.map(|id| Subject::new(self.facts.all[id].entity, self.facts.age(id))).collect()
    }

    fn calls_of(&self, rule: &Rule) -> impl Iterator<Item = Subject> {
        self.roots.by_age.iter().filter_map(|(&root, source)| match *source {
            Root::Call(name, entity) if name == rule.name && self.counts.steps == 1 => {
                Some(Subject::new(entity, Origin { root, cause: None }))
            }
            _ => None,
        })
    }

    fn joined(&self, rule: &Rule) -> Vec<Subject> {
        let joins = rule.when.concat();
        let watches = [&joins[..], &rule.takes].concat();
        let mut entities = self.facts.holders(&joins);
        entities.retain(|&entity| rule.when.iter().all(|any| !self.facts.on(entity, any).is_empty()));
        entities.retain(|&entity| self.facts.on(entity, &watches).into_iter().any(|id| self.is_fresh(id)));
        entities.into_iter().map(|entity| self.with_newest(entity, &joins)).collect()
    }

    fn affected(&self, rule: &Rule) -> Vec<Subject> {
        let holders = self.facts.holders(&rule.takes);
        let missing = self.calls_of(rule).filter(|subject| {
            !holders.contains(&subject.entity)
                && self.facts.on(subject.entity, rule.also_when_missing.as_slice()).is_empty()
        });
        let subjects = holders.iter().map(|&entity| self.with_newest(entity, &rule.takes)).chain(missing);
        let destroyed = self.facts.holders(&[type_of::<Destroy>()]);
        subjects
            .filter(|subject| !destroyed.contains(&subject.entity))
            .map(|subject| self.pick(rule, subject))
            .collect()
    }

    fn with_newest(&self, entity: Entity, types: &[Type]) -> Subject {
        let newest = self.facts.on(entity, types).pop().expect("the entity holds one of the types");
        Subject::new(entity, self.facts.age(newest))
    }

    /// Applies the commit policy.
    fn pick(&self, rule: &Rule, mut subject: Subject) -> Subject {
        let mut facts = self.facts.on(subject.entity, &rule.takes);
        let value = |id: FactId| &self.facts.all[id].value;
        match rule.commits.expect("a committer returns an output").1 {
            Policy::Fold | Policy::Marker => return subject,
            Policy::Latest => facts = facts.pop().into_iter().collect(),
            Policy::Priority(ranks) => {
                let ranks = BTreeMap::from_iter(ranks());
                let place = |id| (ranks.get(value(id).ty).copied().unwrap_or(0), value(id).priority);
                let first = facts.iter().map(|&id| place(id)).max();
                facts.retain(|&id| Some(place(id)) == first);
            }
        }
        if let Some(&winner) = facts.last() {
            subject.origin = self.facts.age(winner);
            subject.winner = Some(winner);
            subject.is_tied = facts.iter().any(|&id| !value(id).equals(value(winner)));
        }
        subject
    }

    fn call(&mut self, rule: &Rule, batch: &[Subject]) {
        let subject = &batch[0];
        let effects = RefCell::new(Effects { fault: subject.is_tied.then_some(FaultKind::Tie), ..Effects::default() });
        let call = Call { attempt: self, outputs: &self.decisions.outputs, rule, subject, batch, effects: &effects };
        if (rule.body)(call).is_none() {
            self.counts.skipped += u64::from(rule.commits.is_some());
            return;
        }
        self.counts.calls += 1;
        let mut effects = effects.into_inner();
        if rule.role != Role::Batch {
            effects.members.push((subject.entity, subject.origin));
        }
        match effects.fault {
            Some(kind) => {
                if let Some(trigger) = subject.origin.cause.filter(|_| matches!(rule.role, Role::Modifier | Role::Veto))
                {
                    self.facts.all[trigger].dropped_by = Some(rule.sight());
                }
                self.note_faults(rule, kind, effects);
            }
            None => self.apply(rule, subject, effects),
        }
    }

    fn apply(&mut self, rule: &Rule, subject: &Subject, effects: Effects) {
        let sent = effects.sent.len() + effects.stacked.len() + effects.timers.len() + effects.cancelled.len();
        if effects.vetoed || effects.revised.is_some() || effects.written.is_some() || sent > 0 {
            self.reached.insert(rule.name);
        }
        self.reached.extend(effects.reached);
        self.decisions.cancelled.extend(effects.cancelled);
        if let Some((output, _)) = rule.commits {
            self.writes.note_cause(subject.entity, output, subject.origin);
            self.reached.extend(self.writes.spawned.contains_key(&subject.entity).then_some("committed to a newborn"));
        }
        for (entity, outputs) in effects.spawned {
            outputs.iter().for_each(|value| self.writes.note_cause(entity, value.ty, subject.origin));
            self.writes.spawned.insert(entity, outputs.into_iter().map(|value| (value.ty, value)).collect());
        }
        self.decisions.timers.extend(effects.timers.into_iter().map(|timer| (subject.origin.root, timer)));
        let origin_on = |entity: Entity| {
            let newest = || effects.members.iter().max_by_key(|member| member.1);
            let member = effects.members.iter().find(|member| member.0 == entity).or_else(newest);
            member.expect("a call has a subject").1
        };
        effects.stacked.into_iter().for_each(|(entity, item)| self.gather(rule, entity, item, origin_on(entity)));
        for (entity, value) in effects.sent {
            let origin = origin_on(entity);
            if matches!(value.kind, Kind::Event) {
                let tie = rule.trigger().is_none().then_some(rule.name);
                self.events.push(Event { step: self.counts.steps, root: origin.root, tie, entity, value });
            } else if rule.commits.is_some() {
                self.for_next_step.push((entity, value, origin));
            } else {
                let way = if rule.modifies(value.ty) { Way::Modifier(rule.sight()) } else { Way::Plain };
                self.send(entity, value, origin, way);
            }
        }
        if let Some(trigger) = subject.origin.cause.map(|trigger| &mut self.facts.all[trigger]) {
            if effects.vetoed {
                trigger.dropped_by = Some(rule.sight());
            } else if let Some(value) = effects.revised {
                trigger.value = value;
            }
        }
        if let (Some(value), Some((output, _))) = (effects.written, rule.commits) {
            self.writes.written.insert((subject.entity, output), value);
        }
    }

    fn note_faults(&mut self, rule: &Rule, kind: FaultKind, Effects { in_conflict, members, .. }: Effects) {
        let mut subjects = Vec::from_iter(in_conflict.into_iter().map(Some));
        if subjects.is_empty() {
            subjects.push((rule.role != Role::Batch).then_some(members[0].0));
        }
        for subject in subjects {
            let members = members.iter().filter(|member| subject.is_none_or(|subject| subject == member.0));
            let root = members.map(|(_, origin)| origin.root).max();
            self.faults.push(Fault { kind, site: Site::Call(rule.name, subject), root });
        }
    }

    fn close_facts(&mut self) {
        while let Some(&ty) = self.facts.waiting.keys().next() {
            self.facts.admit(ty, 0);
        }
        for fact in self.facts.types().flat_map(|ty| self.facts.admitted(ty)).map(|id| &self.facts.all[id]) {
            self.counts.duplicates += fact.duplicates;
            self.counts.vetoed += u64::from(fact.is_dropped());
            self.counts.accepted += u64::from(!fact.is_dropped() && !matches!(fact.value.kind, super::Kind::Output(_)));
        }
        self.writes.destroyed = self.facts.holders(&[type_of::<Destroy>()]);
        self.resume_stacks();
        self.facts.end_step();
    }
}

fn is_destroy(fact: &Value) -> bool {
    fact.ty == type_of::<Destroy>()
}
