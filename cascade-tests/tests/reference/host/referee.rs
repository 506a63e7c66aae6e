//! Holds what an engine did in a tick to the model.

use std::collections::BTreeSet;

use cascade::Entity;

use super::{
    Action, Port, Program,
    blame::Blame,
    event_order::in_order_of,
    trial::{LeftOut, Trial, Trials},
    view::{Between, StackView, Verdict, View},
};
use crate::{
    model::{ADMISSION_ORDERS, Input, InputBudget, NewHandles, Schedule, State, Value, World, type_of, unique_keys},
    rule_sets::Born,
};

pub struct Referee<'a> {
    /// Every entity so far, living or dead.
    pub handles: BTreeSet<Entity>,
    /// The handle of every timer that the host knows, oldest first.
    pub timers: Vec<Value>,
    /// The rules that have had an effect, and the kinds of fault, count and situation that have come up.
    pub reached: BTreeSet<String>,
    pub(super) world: World,
    pub(super) schedule: &'a Schedule<'a>,
    program: &'a Program,
}

impl<'a> Referee<'a> {
    pub fn new(schedule: &'a Schedule, program: &'a Program, global: Value, seed: u64) -> Self {
        let (handles, timers, reached) = Default::default();
        let mut referee =
            Self { handles, timers, reached, world: World { seed, ..World::default() }, schedule, program };
        referee.spawn(Ok(Entity::GLOBAL), vec![global]);
        referee
    }

    pub fn is_alive(&self, entity: Entity) -> bool {
        self.world.outputs.contains_key(&entity)
    }

    /// `result` is the engine's new entity, or the one that it says has a unique key already.
    pub fn spawn(&mut self, result: Result<Entity, Entity>, outputs: Vec<Value>) {
        let keys = outputs.iter().flat_map(unique_keys);
        let holders = Vec::from_iter(keys.flat_map(|key| key.holders(&self.world.outputs)));
        let is_right = result.map_or_else(|holder| holders.contains(&holder), |_| holders.is_empty());
        assert!(is_right, "{}: spawning {outputs:?} gave {result:?}, and {holders:?} have its keys", self.moment());
        if let Ok(entity) = result {
            self.take_handle(entity);
            self.world.outputs.insert(entity, outputs.into_iter().map(|output| (output.ty, output)).collect());
        } else {
            self.reached.insert("refused spawn".into());
        }
    }

    pub fn set_timer(&mut self, ticks: u32, entity: Entity, fact: Value, handle: Value) {
        self.take_timer(&handle);
        self.world.set_timer(ticks, entity, fact, handle);
    }

    /// Tells whether the action has cancelled a timer.
    pub fn act(&mut self, action: Action) -> bool {
        match action {
            Action::Emit(entity, fact) => self.world.emit(entity, fact),
            Action::SetRelevance(entity, relevance) => drop(self.world.relevances.insert(entity, relevance)),
            Action::SetWeather(weather) => self.world.weather = weather,
            Action::Cancel(timer) => {
                let was_pending = self.world.cancel(&timer);
                let mark = if was_pending { "host cancelled a pending timer" } else { "host cancelled an ended timer" };
                self.reached.insert(mark.into());
                return was_pending;
            }
        }
        false
    }

    pub fn between(&self, timers: &[Value]) -> Between {
        let due = timers.iter().map(|timer| self.world.due(timer)).collect();
        Between { answers: self.answers(&self.world), pending_timers: self.world.timers.len(), due }
    }

    pub fn moment(&self) -> String {
        format!("seed {}, tick {}", self.world.seed, self.world.tick)
    }

    /// Begins the tick, and tells whether a work budget of 1 is sure to hold it up.
    pub fn begin(&mut self, budget: InputBudget) -> bool {
        if let Some((limit, order)) = budget {
            let admitted = self.world.admitted(budget);
            let agree = ADMISSION_ORDERS.iter().filter(|&&other| self.world.admitted(Some((limit, other))) == admitted);
            self.reached.extend((agree.count() == 1).then(|| format!("{order:?} unlike the other orders")));
            self.reached.extend((admitted.len() > limit + 3).then(|| "a unit over the budget".into()));
        }
        self.world.admit(budget);
        self.world.frame += 1;
        if self.world.waiting.iter().any(|input| !self.is_alive(input.entity)) {
            self.reached.insert("inputs wait for the dead".into());
        }
        let is_split = |a: &Input, b: &Input| a.entity == b.entity && a.frame != b.frame;
        let World { inputs, waiting, .. } = &self.world;
        if !waiting.is_empty() && inputs.iter().any(|a| inputs.iter().any(|b| is_split(a, b))) {
            self.reached.insert("several units of an entity under a budget".into());
        }
        // A fact that is the only one of its type is not checked, and so takes no work.
        BTreeSet::from_iter(inputs.iter().map(|input| (input.frame, input.fact.ty))).len() < inputs.len()
    }

    /// Runs the tick in the model, and panics unless `view` shows the same. The `late` frames passed meanwhile.
    pub fn judge(&mut self, view: View, late: Vec<Vec<Action>>) {
        let mut for_later = Vec::new();
        for frame in late {
            for action in frame {
                match action {
                    Action::SetRelevance(..) => for_later.push(action),
                    Action::Cancel(timer) if self.world.due(&timer) == Some(self.world.tick) => {
                        self.reached.insert("host cancelled too late".into());
                    }
                    _ => _ = self.act(action),
                }
            }
            self.world.frame += 1;
        }

        self.world.join_retries();
        let handles = new_handles(&view);
        let trials = Trials::new(&self.world, self.schedule, handles.clone());
        let (world, reached) = self.explain(&view, &trials).unwrap_or_else(|difference| {
            let state = (self.handles.len() < 40).then_some(&self.world.outputs);
            let roots = (trials.roots.by_age.len() < 200).then_some(&trials.roots);
            panic!("{}\n{difference}\nstate {state:?}\nroots {roots:?}\nfailures {:?}", self.moment(), view.failures)
        });
        // A blamed spawn's slot is free for the rules of the same tick.
        self.world.outputs.retain(|entity, _| view.failures.iter().all(|failure| !failure.undone.contains_key(entity)));
        handles.entities.values().flatten().for_each(|&entity| self.take_handle(entity));
        handles.timers.values().flatten().for_each(|timer| self.take_timer(timer));
        self.world = world;
        self.reached.extend(reached);
        self.queue_reactions(&view);
        for_later.into_iter().for_each(|action| _ = self.act(action));
    }

    /// Finds roots that the view's errors may stand for, and without which the model agrees with it. Gives the world
    /// after that tick, and what the tick has reached.
    fn explain(&self, view: &View, trials: &Trials) -> Verdict<(World, Vec<String>)> {
        let postponed = view.backlog.checked_sub(self.world.waiting.len()).ok_or("the backlog is too small")?;
        let (mut difference, mut injustice) = (None, None);
        for blame in Blame::candidates(&view.failures, trials, postponed, &self.handles)? {
            match self.commit(view, trials, &blame.left_out).map(|tick| (tick, blame.check())) {
                Ok(((world, reached), Ok(more))) => return Ok((world, [reached, more].concat())),
                Ok((_, Err(error))) => injustice = injustice.or(Some(error)),
                Err(error) => difference = difference.or(Some(error)),
            }
        }
        Err(injustice.or(difference).expect("there is a candidate"))
    }

    /// Commits the tick without what is `left_out`, in a copy of the world, and compares that with the `view`.
    fn commit(&self, view: &View, trials: &Trials, left_out: &LeftOut) -> Verdict<(World, Vec<String>)> {
        let Trial { mut world, decisions, events, faults, counts, reached, has_spared_late } = trials.run(left_out);
        if !faults.is_empty() {
            return Err(format!("the engine missed {faults:?}"));
        }
        if left_out.postponed > 0 && !has_spared_late && !trials.may_have_spared(left_out.postponed) {
            return Err(format!("the tick has postponed {} inputs for no reason", left_out.postponed));
        }
        world.postpone(left_out.postponed);
        world.retry(&trials.roots, &left_out.ages);
        let mut expected = View { mutations: world.commit(decisions), counts, ..View::default() };
        expected.outputs = world.outputs.clone();
        expected.stacks = world.stacks.iter().map(|stack| StackView::of(stack)).collect();
        expected.stacks.sort_by_key(|stack| stack.entity);
        (expected.answers, expected.backlog) = (self.answers(&world), world.waiting.len());
        expected.due = self.timers.iter().map(|timer| world.due(timer)).collect();
        expected.events = in_order_of(view, events, &trials.roots);

        let mut view = View { failures: Vec::new(), ..view.clone() };
        for changes in view.mutations.values_mut() {
            if !changes.is_sorted_by_key(|change| (change.next.is_none(), change.previous.is_none())) {
                return Err(format!("not changes, then creations, then removals: {changes:?}"));
            }
            changes.sort_by_key(|change| change.entity);
        }
        view.compare(&expected)?;

        let marks = [
            ("duplicates", counts.duplicates > 0),
            ("rejected", counts.rejected > 0),
            ("skipped", counts.skipped > 0),
            ("three passes", counts.passes >= 3),
            ("four steps", counts.steps >= 4),
            ("ended after a frame with a survivor", left_out.postponed > 0),
        ];
        let marks = marks.into_iter().filter_map(|(mark, is_reached)| is_reached.then_some(mark));
        Ok((world, marks.chain(reached).map(String::from).collect()))
    }

    fn answers(&self, world: &World) -> Vec<String> {
        let state = State { world, outputs: &world.outputs, stacks: &world.stacks };
        self.program.look_ups.iter().map(|look_up| (look_up.model)(state)).collect()
    }

    /// Reactions come in the order of the mutations, and only for outputs that a rule reacts to.
    fn queue_reactions(&mut self, view: &View) {
        self.world.reactions.clear();
        for (output, changes) in &view.mutations {
            let reaction = Port::find(&self.program.ports, output).reaction.expect("only outputs change");
            self.world.reactions.extend(changes.iter().map(|change| (change.entity, reaction(change), 0)));
        }
        let read: Vec<_> = self.schedule.rules().into_iter().flat_map(|rule| rule.reads()).collect();
        self.world.reactions.retain(|(_, reaction, _)| read.contains(&reaction.ty));
    }

    fn take_handle(&mut self, entity: Entity) {
        assert!(self.handles.insert(entity), "the handle {entity} is reused");
        let mut living = self.world.outputs.keys();
        assert!(living.all(|other| other.slot() != entity.slot()), "{entity} has the slot of a living entity");
    }

    fn take_timer(&mut self, handle: &Value) {
        assert!(!self.timers.iter().any(|other| other.equals(handle)), "the handle {handle:?} is reused");
        self.timers.push(handle.clone());
    }
}

/// The handles that the rules have published.
fn new_handles(view: &View) -> NewHandles {
    let mut handles = NewHandles::default();
    for (entity, event) in view.events.values().flatten() {
        if event.ty == type_of::<Born>() {
            handles.entities.entry(event.get::<Born>().0).or_default().push_back(*entity);
        } else if let Some((rule, timer)) = event.announced_timer.as_deref() {
            handles.timers.entry(rule).or_default().push_back(timer.clone());
        }
    }
    handles
}
