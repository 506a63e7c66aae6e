//! What starts the chains of one tick.

use std::{collections::BTreeMap, ops::Range};

use cascade::{Destroy, Entity, Relevance};

use super::{Rule, Schedule, Type, Value, World, rule::Role, type_of};

#[derive(Clone, Debug, PartialEq)]
pub enum Root {
    /// The host's, since the last commit.
    Spawn(Entity),
    Call(&'static str, Entity),
    /// A timer or a reaction, and how often it has been blamed before.
    Due {
        entity: Entity,
        fact: Value,
        failures: u32,
    },
    Input(Entity, Value),
}

impl Root {
    /// The entity, if it is an input that destroys it.
    pub fn destroys(&self) -> Option<Entity> {
        match self {
            Self::Input(entity, fact) if fact.ty == type_of::<Destroy>() => Some(*entity),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Roots {
    /// Oldest first.
    pub by_age: BTreeMap<usize, Root>,
    /// The frame of each input, by age.
    frames: BTreeMap<usize, u64>,
    /// The ages within which the engine may have another order.
    unordered: Vec<Range<usize>>,
}

impl Roots {
    pub fn new(world: &World, schedule: &Schedule) -> Self {
        let calls = schedule.rules().into_iter().map(|rule| {
            let due = world.outputs.keys().filter(|&&entity| is_due(world, rule, entity));
            due.map(|&entity| Root::Call(rule.name, entity)).collect()
        });
        let (mut reactions, mut timers) = (BTreeMap::<Type, Vec<Root>>::new(), Vec::new());
        for (entity, fact, failures) in world.reactions.iter().cloned() {
            reactions.entry(fact.ty).or_default().push(Root::Due { entity, fact, failures });
        }
        for timer in world.timers.iter().filter(|timer| timer.due == world.tick) {
            if timer.is_reaction { reactions.entry(timer.fact.ty).or_default() } else { &mut timers }
                .push(timer.root());
        }
        let inputs = world.inputs.iter().map(|input| Root::Input(input.entity, input.fact.clone())).collect();
        let spawned = world.outputs.keys().filter(|entity| !world.published.contains_key(entity));

        let mut roots = Self::default();
        roots.add(world, vec![spawned.copied().map(Root::Spawn).collect()]);
        roots.add(world, calls.collect());
        roots.add(world, reactions.into_values().chain([timers]).collect());
        roots.frames = (roots.by_age.len()..).zip(world.inputs.iter().map(|input| input.frame)).collect();
        roots.add(world, vec![inputs]);
        roots
    }

    /// Whether the engine may have these two, or what follows from them, in either order.
    pub fn are_unordered(&self, a: usize, b: usize) -> bool {
        self.unordered.iter().any(|ages| ages.contains(&a) && ages.contains(&b))
    }

    /// The ages of each frame's roots. The first frame has all that are no inputs.
    pub fn frames(&self) -> Vec<Vec<usize>> {
        let (inputs, mut first): (Vec<_>, Vec<_>) = self.by_age.keys().partition(|age| self.frames.contains_key(age));
        let mut frames = inputs.chunk_by(|a, b| self.frames[a] == self.frames[b]).map(<[usize]>::to_vec);
        first.extend(frames.next().into_iter().flatten());
        [first].into_iter().chain(frames).collect()
    }

    /// Adds the roots of one kind. Each list is in order, and the lists have none among themselves.
    fn add(&mut self, world: &World, mut lists: Vec<Vec<Root>>) {
        lists.retain(|list| !list.is_empty());
        let (first, is_unordered) = (self.by_age.len(), lists.len() > 1);
        self.by_age.extend((first..).zip(world.interleaved(lists)));
        self.unordered.extend(is_unordered.then_some(first..self.by_age.len()));
    }
}

fn is_due(world: &World, rule: &Rule, entity: Entity) -> bool {
    let has_turn = u64::from(entity.slot()) % rule.every == world.tick % rule.every;
    let is_subject = match rule.commits {
        Some((output, _)) => rule.also_when_missing.is_some() && world.get(entity, output).is_some(),
        None => rule.role == Role::EachTick && (entity != Entity::GLOBAL || !rule.needs.is_empty()),
    };
    is_subject && has_turn && world.relevance(entity) != Relevance::Dormant
}
