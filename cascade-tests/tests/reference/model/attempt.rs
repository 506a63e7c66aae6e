//! One try at a tick. It goes on to the end of a step that has a fault, to find each one that the engine may report.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, VecDeque},
};

use cascade::{Destroy, Entity};

use super::{
    Fault, FaultKind, Kind, Outputs, Policy, Root, Rule, Schedule, Site, Type, Value, World,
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
    /// What is behind the calls of an entity's committers for an output, or with no output behind its spawn.
    pub(super) causes: BTreeMap<(Entity, Option<Type>), Vec<Origin>>,
    /// By age, without those that are blamed.
    pub(super) roots: &'a BTreeMap<usize, Root>,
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
    pub fn run(world: &'a World, schedule: &Schedule, roots: &'a BTreeMap<usize, Root>, handles: NewHandles) -> Self {
        let mut doomed = BTreeSet::from_iter(inputs(roots).filter(|input| is_destroy(input.1)).map(|input| input.0));
        doomed.retain(|&entity| entity != Entity::GLOBAL && world.outputs.contains_key(&entity));
        doomed.retain(|&entity| inputs(roots).any(|input| input.0 == entity && !is_destroy(input.1)));
        let (mut attempt, all_doomed) = (Self::new(world, roots, handles.clone()), doomed.len());
        loop {
            attempt.emit_roots(&doomed);
            attempt.note_spawns();
            attempt.send_consequences(schedule);
            attempt.close_step(schedule);
            if !attempt.faults.is_empty() || doomed.is_subset(&attempt.writes.destroyed) {
                break;
            }
            // The survivors get their inputs after all.
            doomed.retain(|entity| attempt.writes.destroyed.contains(entity));
            attempt = Self::new(world, roots, handles.clone());
        }
        attempt.reached.extend((doomed.len() < all_doomed).then_some("inputs of the spared"));
        attempt.finish(schedule);
        attempt
    }

    fn new(world: &'a World, roots: &'a BTreeMap<usize, Root>, handles: NewHandles) -> Self {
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
            causes: BTreeMap::new(),
            roots,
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

    /// Goes on from a first step whose facts are closed.
    fn finish(&mut self, schedule: &Schedule) {
        while self.faults.is_empty() {
            self.write_step();
            if !self.faults.is_empty() || !(self.send_consequences(schedule) || self.send_tops()) {
                break;
            }
            self.close_step(schedule);
        }
        self.decisions.timers.sort_by_key(|(root, _)| *root);
        self.events.sort_by_key(|event| (event.step, event.root));
        if self.faults.is_empty() {
            self.keep_equal_values();
            self.check_invariants(&schedule.invariants);
        }
        self.blame_stacks();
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
        let given = self.handles.borrow_mut().entities.get_mut(rule.name).and_then(VecDeque::pop_front);
        let spawns = self.causes.keys().filter(|(_, output)| output.is_none());
        given.or_else(|| Entity::from_bits(1_000_000 + spawns.count() as u64)).expect("a slot is a handle")
    }

    pub fn next_timer(&self, rule: &Rule) -> Option<Value> {
        self.handles.borrow_mut().timers.get_mut(rule.name)?.pop_front()
    }

    pub fn storm(&self) -> Option<&'static str> {
        (self.facts.all.len() > 2_000).then_some("over 2,000 facts")
    }

    fn emit_roots(&mut self, doomed: &BTreeSet<Entity>) {
        for (&root, source) in self.roots {
            match source {
                Root::Spawn(_) | Root::Call(..) => {}
                Root::Input(entity, fact) if doomed.contains(entity) && !is_destroy(fact) => self.counts.rejected += 1,
                Root::Input(entity, fact) | Root::Due(entity, fact) => {
                    self.send(*entity, fact.clone(), Origin { root, cause: None }, Way::Plain);
                }
            }
        }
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
        self.roots.iter().filter_map(|(&root, source)| match *source {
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
            if facts.iter().any(|&id| !value(id).equals(value(winner))) {
                subject.tied = facts;
            }
        }
        subject
    }

    fn call(&mut self, rule: &Rule, batch: &[Subject]) {
        let subject = &batch[0];
        let mut effects = Effects::default();
        if !subject.tied.is_empty() {
            effects.fault = Some(FaultKind::Tie);
            effects.at_odds.insert(subject.entity, subject.tied.clone());
        }
        let effects = RefCell::new(effects);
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
                if let Some(trigger) = subject.origin.cause.filter(|_| rule.role == Role::Modifier) {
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
            let facts = effects.saw.iter().map(|&id| self.facts.age(id));
            self.causes.entry((subject.entity, Some(output))).or_default().extend(facts.chain([subject.origin]));
            self.writes.note_cause(subject.entity, output, subject.origin);
            self.reached.extend(self.writes.spawned.contains_key(&subject.entity).then_some("committed to a newborn"));
        }
        for (entity, outputs) in effects.spawned {
            self.causes.insert((entity, None), vec![subject.origin]);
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

    fn note_faults(&mut self, rule: &Rule, kind: FaultKind, effects: Effects) {
        let Effects { at_odds, members, mut saw, .. } = effects;
        if at_odds.is_empty() {
            let joins = if rule.trigger().is_some() { Vec::new() } else { rule.when.concat() };
            for &(entity, origin) in &members {
                saw.extend(self.facts.on(entity, &joins).into_iter().chain(origin.cause));
            }
            let mut roots = self.facts.roots_behind(saw);
            roots.extend(members.iter().map(|(_, origin)| origin.root));
            let entity = (rule.role != Role::Batch).then_some(members[0].0);
            self.blame(kind, Site::Call(rule.name, entity), roots);
        }
        for (entity, facts) in at_odds {
            self.blame(kind, Site::Call(rule.name, Some(entity)), self.facts.roots_behind(facts));
        }
    }

    /// Notes a fault. It blames the inputs among the roots, or else the timers and reactions, the calls or the spawns.
    pub(super) fn blame(&mut self, kind: FaultKind, site: Site, mut roots: BTreeSet<usize>) {
        let class = |root: &usize| std::mem::discriminant(&self.roots[root]);
        let newest = roots.last().map(class);
        roots.retain(|root| Some(class(root)) == newest);
        self.faults.push(Fault { kind, site, blamed: roots, stacks: Vec::new() });
    }

    fn close_facts(&mut self) {
        while let Some(&ty) = self.facts.waiting.keys().next() {
            self.facts.admit(ty, 0);
        }
        for fact in self.facts.types().flat_map(|ty| self.facts.admitted(ty)).map(|id| &self.facts.all[id]) {
            self.counts.duplicates += fact.duplicates.len() as u64;
            self.counts.vetoed += u64::from(fact.is_dropped());
            self.counts.accepted += u64::from(!fact.is_dropped());
        }
        self.writes.destroyed = self.facts.holders(&[type_of::<Destroy>()]);
        self.resume_stacks();
        self.facts.end_step();
    }
}

fn inputs(roots: &BTreeMap<usize, Root>) -> impl Iterator<Item = (Entity, &Value)> {
    roots.values().filter_map(|root| if let Root::Input(entity, fact) = root { Some((*entity, fact)) } else { None })
}

fn is_destroy(fact: &Value) -> bool {
    fact.ty == type_of::<Destroy>()
}
