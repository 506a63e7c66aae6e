//! What lasts from tick to tick.

use std::collections::{BTreeMap, BTreeSet};

use cascade::Entity;

use super::{Kind, Policy, Rule, Schedule, Type, Value, rule::Role};

/// The one resource.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weather(pub u8);

/// The outputs of each living entity.
pub type Outputs = BTreeMap<Entity, BTreeMap<Type, Value>>;

#[derive(Clone, Debug, PartialEq)]
pub enum Root {
    Call(&'static str, Entity),
    /// A timer or a reaction.
    Due(Entity, Value),
    Input(Entity, Value),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub entity: Entity,
    pub previous: Option<Value>,
    pub next: Option<Value>,
}

#[derive(Clone)]
pub struct Timer {
    pub due: u64,
    pub entity: Entity,
    pub fact: Value,
}

/// What a tick without faults has decided.
#[derive(Default)]
pub struct Decisions {
    pub spawned: Outputs,
    /// `None` removes the output.
    pub written: BTreeMap<(Entity, Type), Option<Value>>,
    pub destroyed: BTreeSet<Entity>,
    /// Each with its root.
    pub timers: Vec<(usize, Timer)>,
}

#[derive(Default)]
pub struct World {
    pub tick: u64,
    pub outputs: Outputs,
    pub dormant: BTreeSet<Entity>,
    pub weather: Weather,
    pub reactions: Vec<(Entity, Value)>,
    pub inputs: Vec<(Entity, Value)>,
    /// In the order in which they were set.
    timers: Vec<Timer>,
    /// The outputs at the last commit, before the host's spawns.
    published: Outputs,
}

impl World {
    pub fn get(&self, entity: Entity, output: Type) -> Option<&Value> {
        self.outputs.get(&entity)?.get(output)
    }

    /// All that can start a chain in this tick, oldest first.
    pub fn roots(&self, schedule: &Schedule) -> Vec<Root> {
        let mut roots = Vec::new();
        for rule in schedule.rules() {
            let due = self.outputs.keys().filter(|&&entity| self.is_due(rule, entity));
            roots.extend(due.map(|&entity| Root::Call(rule.name, entity)));
        }
        let due = self.timers.iter().filter(|timer| timer.due == self.tick);
        roots.extend(due.map(|timer| Root::Due(timer.entity, timer.fact.clone())));
        roots.extend(self.reactions.iter().cloned().map(|(entity, fact)| Root::Due(entity, fact)));
        roots.extend(self.inputs.iter().cloned().map(|(entity, fact)| Root::Input(entity, fact)));
        roots
    }

    fn is_due(&self, rule: &Rule, entity: Entity) -> bool {
        let has_turn = u64::from(entity.slot()) % rule.every == self.tick % rule.every;
        let is_subject = match rule.commits {
            Some((output, _)) => rule.also_when_missing.is_some() && self.get(entity, output).is_some(),
            None => rule.role == Role::EachTick && (entity != Entity::GLOBAL || rule.needs_output),
        };
        is_subject && has_turn && !self.dormant.contains(&entity)
    }

    /// Ends the tick, and gives each output's mutations by entity.
    pub fn commit(&mut self, decisions: Decisions) -> BTreeMap<Type, Vec<Change>> {
        let mut marked = BTreeSet::new();
        self.outputs.extend(decisions.spawned);
        for ((entity, output), decision) in decisions.written {
            let outputs = self.outputs.get_mut(&entity).expect("facts for the dead are rejected");
            match decision {
                None => drop(outputs.remove(output)),
                Some(value) if matches!(value.kind, Kind::Output(Policy::Marker)) => {
                    marked.insert((entity, output));
                    outputs.insert(output, value);
                }
                Some(value) if outputs.get(output).is_some_and(|old| old.equals(&value)) => {}
                Some(value) => drop(outputs.insert(output, value)),
            }
        }
        self.outputs.retain(|entity, _| !decisions.destroyed.contains(entity));

        let before = std::mem::replace(&mut self.published, self.outputs.clone());
        let held = before.iter().chain(&self.outputs);
        let held: BTreeSet<_> =
            held.flat_map(|(&entity, outputs)| outputs.keys().map(move |&ty| (entity, ty))).collect();
        let mut mutations = BTreeMap::<_, Vec<_>>::new();
        for (entity, output) in held {
            let previous = before.get(&entity).and_then(|outputs| outputs.get(output)).cloned();
            let next = self.get(entity, output).cloned();
            if previous != next || marked.contains(&(entity, output)) {
                mutations.entry(output).or_default().push(Change { entity, previous, next });
            }
        }
        self.timers.retain(|timer| timer.due > self.tick);
        self.timers.extend(decisions.timers.into_iter().map(|(_, timer)| timer));
        self.inputs.clear();
        self.tick += 1;
        mutations
    }
}
