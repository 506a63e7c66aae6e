//! Holds what an engine did in a tick to the model.

use std::collections::BTreeSet;

use cascade::Entity;

use super::{
    Action, Port, Program,
    event_order::in_order_of,
    view::{Between, StackView, View},
};
use crate::{
    model::{
        ADMISSION_ORDERS, Attempt, Input, InputBudget, NewHandles, Roots, Schedule, State, Value, World, type_of,
        unique_keys,
    },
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
            Action::Emit(entity, fact) => self.world.waiting.push(Input { tick: self.world.tick, entity, fact }),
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
        Between { answers: self.answers(), pending_timers: self.world.timers.len(), due }
    }

    pub fn moment(&self) -> String {
        format!("seed {}, tick {}", self.world.seed, self.world.tick)
    }

    /// Begins the tick. The `late` actions will come while it runs.
    pub fn begin(&mut self, budget: InputBudget, late: &[Action]) {
        let is_due = |timer: &Value| self.world.due(timer) == Some(self.world.tick);
        if late.iter().any(|action| matches!(action, Action::Cancel(timer) if is_due(timer))) {
            self.reached.insert("host cancelled too late".into());
        }
        if let Some((limit, order)) = budget {
            let admitted = self.world.admitted(budget);
            let agree = ADMISSION_ORDERS.iter().filter(|&&other| self.world.admitted(Some((limit, other))) == admitted);
            self.reached.extend((agree.count() == 1).then(|| format!("{order:?} unlike the other orders")));
            self.reached.extend((admitted.len() > limit + 3).then(|| "a unit over the budget".into()));
        }
        self.world.admit(budget);
        if self.world.waiting.iter().any(|input| !self.is_alive(input.entity)) {
            self.reached.insert("inputs wait for the dead".into());
        }
    }

    /// Runs the tick in the model, and panics unless `view` shows the same.
    pub fn judge(&mut self, mut view: View) {
        let (moment, all_roots) = (self.moment(), Roots::new(&self.world, self.schedule));
        let state = (self.handles.len() < 40).then(|| self.world.outputs.clone());
        let context = || format!("{moment}\nstate {state:?}\nroots {all_roots:?}");

        let (mut roots, handles) = (all_roots.clone(), new_handles(&view));
        self.excuse(&std::mem::take(&mut view.failures), &mut roots, &handles, &context);
        handles.entities.values().flatten().for_each(|&entity| self.take_handle(entity));
        handles.timers.values().flatten().for_each(|timer| self.take_timer(timer));

        let attempt = Attempt::run(&self.world, self.schedule, &roots.by_age, handles);
        self.reached.extend(attempt.storm().map(String::from));
        let Attempt { decisions, events, faults, counts, reached, .. } = attempt;
        assert!(faults.is_empty(), "{}\nthe engine missed {faults:?}", context());
        let mut expected = View { mutations: self.world.commit(decisions), counts, ..View::default() };
        expected.outputs = self.world.outputs.clone();
        expected.stacks = self.world.stacks.iter().map(|stack| StackView::of(stack)).collect();
        expected.stacks.sort_by_key(|stack| stack.entity);
        (expected.answers, expected.backlog) = (self.answers(), self.world.waiting.len());
        expected.events = in_order_of(&view, events, &roots);
        self.queue_reactions(&view);
        for changes in view.mutations.values_mut() {
            let in_order = changes.is_sorted_by_key(|change| (change.next.is_none(), change.previous.is_none()));
            assert!(in_order, "{}\nnot changes, then creations, then removals: {changes:?}", context());
            changes.sort_by_key(|change| change.entity);
        }
        view.assert_eq(&expected, &context);

        let marks = [
            ("duplicates", counts.duplicates > 0),
            ("rejected", counts.rejected > 0),
            ("skipped", counts.skipped > 0),
            ("three passes", counts.passes >= 3),
            ("four steps", counts.steps >= 4),
        ];
        let marks = marks.into_iter().filter_map(|(mark, is_reached)| is_reached.then_some(mark));
        self.reached.extend(marks.chain(reached).map(String::from));
    }

    fn answers(&self) -> Vec<String> {
        let state = State { world: &self.world, outputs: &self.world.outputs, stacks: &self.world.stacks };
        self.program.look_ups.iter().map(|look_up| (look_up.model)(state)).collect()
    }

    /// Reactions come in the order of the mutations, and only for outputs that a rule reacts to.
    fn queue_reactions(&mut self, view: &View) {
        self.world.reactions.clear();
        for (output, changes) in &view.mutations {
            let reaction = Port::find(&self.program.ports, output).reaction.expect("only outputs change");
            self.world.reactions.extend(changes.iter().map(|change| (change.entity, reaction(change))));
        }
        let read: Vec<_> = self.schedule.rules().into_iter().flat_map(|rule| rule.reads()).collect();
        self.world.reactions.retain(|(_, reaction)| read.contains(&reaction.ty));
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
