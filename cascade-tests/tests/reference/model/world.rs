//! What lasts from tick to tick.

use std::collections::{BTreeMap, BTreeSet};

use cascade::Entity;

use super::{Kind, Policy, Type, Value};

/// The one resource.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weather(pub u8);

/// The outputs of each living entity.
pub type Outputs = BTreeMap<Entity, BTreeMap<Type, Value>>;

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
    pub seed: u64,
    pub tick: u64,
    pub outputs: Outputs,
    pub dormant: BTreeSet<Entity>,
    pub weather: Weather,
    pub reactions: Vec<(Entity, Value)>,
    pub inputs: Vec<(Entity, Value)>,
    /// In the order in which they were set.
    pub timers: Vec<Timer>,
    /// The outputs at the last commit, before the host's spawns.
    published: Outputs,
}

impl World {
    pub fn get(&self, entity: Entity, output: Type) -> Option<&Value> {
        self.outputs.get(&entity)?.get(output)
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
