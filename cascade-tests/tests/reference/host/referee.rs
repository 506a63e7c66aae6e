//! Holds what an engine did in a tick to the model.

use std::collections::BTreeSet;

use cascade::Entity;

use super::{
    Action, Port,
    event_order::in_order_of,
    view::{Context, Failure, View},
};
use crate::{
    model::{Attempt, Births, Fault, Root, Roots, Schedule, Value, World, type_of},
    rule_sets::Born,
};

pub struct Referee<'a> {
    /// Every handle so far, living or dead.
    pub handles: BTreeSet<Entity>,
    /// The rules that have had an effect, and the kinds of fault and count that have come up.
    pub reached: BTreeSet<String>,
    world: World,
    schedule: &'a Schedule<'a>,
    ports: &'a [Port],
}

impl<'a> Referee<'a> {
    pub fn new(schedule: &'a Schedule, ports: &'a [Port], global: Vec<Value>, seed: u64) -> Self {
        let mut referee =
            Self { handles: BTreeSet::new(), reached: BTreeSet::new(), world: World::default(), schedule, ports };
        referee.world.seed = seed;
        referee.spawn(Entity::GLOBAL, global);
        referee
    }

    pub fn is_alive(&self, entity: Entity) -> bool {
        self.world.outputs.contains_key(&entity)
    }

    pub fn spawn(&mut self, entity: Entity, outputs: Vec<Value>) {
        self.take_handle(entity);
        self.world.outputs.insert(entity, outputs.into_iter().map(|output| (output.ty, output)).collect());
    }

    pub fn act(&mut self, action: Action) {
        match action {
            Action::Emit(entity, fact) => self.world.inputs.push((entity, fact)),
            Action::SetDormant(entity, true) => drop(self.world.dormant.insert(entity)),
            Action::SetDormant(entity, false) => drop(self.world.dormant.remove(&entity)),
            Action::SetWeather(weather) => self.world.weather = weather,
        }
    }

    /// Runs the tick in the model, and panics unless `view` shows the same.
    pub fn judge(&mut self, mut view: View) {
        let (seed, tick, all_roots) = (self.world.seed, self.world.tick, Roots::new(&self.world, self.schedule));
        let state = (self.handles.len() < 40).then(|| self.world.outputs.clone());
        let context = || format!("seed {seed}, tick {tick}\nstate {state:?}\nroots {all_roots:?}");

        let mut births = Births::new();
        for (entity, born) in view.events.get(type_of::<Born>()).into_iter().flatten() {
            self.take_handle(*entity);
            births.entry(born.get::<Born>().0).or_default().push_back(*entity);
        }
        let mut roots = all_roots.clone();
        self.excuse(&std::mem::take(&mut view.failures), &mut roots, &births, &context);

        let attempt = Attempt::run(&self.world, self.schedule, &roots.by_age, births);
        self.reached.extend(storm(&attempt));
        let Attempt { decisions, events, faults, counts, effective, .. } = attempt;
        assert!(faults.is_empty(), "{}\nthe engine missed {faults:?}", context());
        let mut expected = View { mutations: self.world.commit(decisions), counts, ..View::default() };
        expected.outputs = self.world.outputs.clone();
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
        ];
        let marks = marks.into_iter().filter_map(|(mark, is_reached)| is_reached.then_some(mark));
        self.reached.extend(marks.chain(effective).map(String::from));
    }

    /// Checks that each failure is a fault of the model with the same blame, and takes out what it blames.
    fn excuse(&mut self, failures: &[Failure], roots: &mut Roots, births: &Births, context: Context) {
        let mut faults = Vec::new();
        self.reached.extend((failures.len() > 2).then(|| "several failures".into()));
        for failure in failures {
            let is_reported = |fault: &&Fault| {
                (fault.kind, fault.rule, fault.entity) == (failure.kind, failure.rule, failure.entity)
                    && roots.are_listed(&fault.blamed, &failure.blamed)
            };
            // One try can find several faults.
            if !faults.iter().any(|fault| is_reported(&fault)) {
                let attempt = Attempt::run(&self.world, self.schedule, &roots.by_age, births.clone());
                self.reached.extend(storm(&attempt));
                faults = attempt.faults;
            }
            let Some(fault) = faults.iter().find(is_reported) else {
                panic!("{}\n     got {failure:?}\nexpected one of {faults:?}\nin {failures:?}", context());
            };
            roots.by_age.retain(|root, _| !fault.blamed.contains(root));
            let blamed = match failure.blamed[0] {
                Root::Call(..) => "blamed call",
                Root::Due(..) => "blamed timer or reaction",
                Root::Input(..) => "blamed input",
            };
            self.reached.extend([format!("{:?}", fault.kind), blamed.into()]);
        }
    }

    /// Reactions come in the order of the mutations, and only for outputs that a rule reacts to.
    fn queue_reactions(&mut self, view: &View) {
        self.world.reactions.clear();
        for (output, changes) in &view.mutations {
            let reaction = Port::find(self.ports, output).reaction.expect("only outputs change");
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
}

fn storm(attempt: &Attempt) -> Option<String> {
    (attempt.facts.all.len() > 2_000).then(|| "over 2,000 facts".into())
}
