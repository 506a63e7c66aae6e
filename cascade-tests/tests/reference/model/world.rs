//! What lasts from tick to tick.

use std::collections::{BTreeMap, BTreeSet};

use cascade::{Entity, Relevance};

use super::{Input, Type, Value, stacks::WaitingStacks, timers::Timer};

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

/// What a tick without faults has decided.
#[derive(Default)]
pub struct Decisions {
    /// As the last step has left them.
    pub outputs: Outputs,
    pub stacks: WaitingStacks,
    /// The markers that a step has set.
    pub marked: BTreeSet<(Entity, Type)>,
    /// Each with its root.
    pub timers: Vec<(usize, Timer)>,
    /// The handles of timers.
    pub cancelled: Vec<Value>,
}

#[derive(Clone, Default)]
pub struct World {
    pub seed: u64,
    pub tick: u64,
    pub outputs: Outputs,
    pub stacks: WaitingStacks,
    pub relevances: BTreeMap<Entity, Relevance>,
    pub weather: Weather,
    /// Each with the failures of the retry that it has joined.
    pub reactions: Vec<(Entity, Value, u32)>,
    /// The inputs that no tick has admitted, oldest first.
    pub waiting: Vec<Input>,
    /// Those of the running tick.
    pub inputs: Vec<Input>,
    /// The frame of the next input, and how many there have been.
    pub frame: u64,
    pub emitted: usize,
    /// In the order in which they were set.
    pub timers: Vec<Timer>,
    /// The outputs at the last commit, before the host's spawns.
    pub published: Outputs,
}

impl World {
    pub fn get(&self, entity: Entity, output: Type) -> Option<&Value> {
        self.outputs.get(&entity)?.get(output)
    }

    /// The dead have the default.
    pub fn relevance(&self, entity: Entity) -> Relevance {
        self.relevances.get(&entity).copied().filter(|_| self.outputs.contains_key(&entity)).unwrap_or_default()
    }

    /// Ends the tick, and gives its mutations.
    pub fn commit(&mut self, decisions: Decisions) -> BTreeMap<Type, Vec<Change>> {
        let mutations = self.mutations(&decisions);
        (self.outputs, self.stacks) = (decisions.outputs, decisions.stacks);
        self.published = self.outputs.clone();
        self.timers.retain(|timer| timer.due > self.tick);
        self.timers.extend(decisions.timers.into_iter().map(|(_, timer)| timer));
        for handle in &decisions.cancelled {
            self.cancel(handle);
        }
        self.end_timers_of_the_dead();
        self.inputs.clear();
        self.tick += 1;
        mutations
    }

    /// Each output's mutations from the last commit to the decided outputs, by entity.
    pub fn mutations(&self, Decisions { outputs, marked, .. }: &Decisions) -> BTreeMap<Type, Vec<Change>> {
        let held = self.published.iter().chain(outputs);
        let held: BTreeSet<_> =
            held.flat_map(|(&entity, outputs)| outputs.keys().map(move |&ty| (entity, ty))).collect();
        let mut mutations = BTreeMap::<_, Vec<_>>::new();
        for (entity, output) in held {
            let [previous, next] = [&self.published, outputs].map(|all| all.get(&entity)?.get(output).cloned());
            if previous != next || marked.contains(&(entity, output)) {
                mutations.entry(output).or_default().push(Change { entity, previous, next });
            }
        }
        mutations
    }
}
