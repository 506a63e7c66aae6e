//! What starts the chains of one tick.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use cascade::{Entity, Relevance};

use super::{Rule, Schedule, Type, Value, World, rule::Role};

#[derive(Clone, Debug, PartialEq)]
pub enum Root {
    /// The host's, since the last commit.
    Spawn(Entity),
    Call(&'static str, Entity),
    /// A timer or a reaction.
    Due(Entity, Value),
    Input(Entity, Value),
}

#[derive(Clone, Debug, Default)]
pub struct Roots {
    /// Oldest first, without those that are blamed.
    pub by_age: BTreeMap<usize, Root>,
    /// The ages within which the engine may have another order.
    unordered: Vec<Range<usize>>,
}

impl Roots {
    pub fn new(world: &World, schedule: &Schedule) -> Self {
        let calls = schedule.rules().into_iter().map(|rule| {
            let due = world.outputs.keys().filter(|&&entity| is_due(world, rule, entity));
            due.map(|&entity| Root::Call(rule.name, entity)).collect()
        });
        let timers = world.timers.iter().filter(|timer| timer.due == world.tick);
        let timers = timers.map(|timer| Root::Due(timer.entity, timer.fact.clone())).collect();
        let mut reactions = BTreeMap::<Type, Vec<Root>>::new();
        for (entity, fact) in &world.reactions {
            reactions.entry(fact.ty).or_default().push(Root::Due(*entity, fact.clone()));
        }
        let inputs = world.inputs.iter().cloned().map(|(entity, fact)| Root::Input(entity, fact)).collect();
        let spawned = world.outputs.keys().filter(|entity| !world.published.contains_key(entity));

        let mut roots = Self::default();
        roots.add(world, vec![spawned.copied().map(Root::Spawn).collect()]);
        roots.add(world, calls.collect());
        roots.add(world, reactions.into_values().chain([timers]).collect());
        roots.add(world, vec![inputs]);
        roots
    }

    /// Whether the engine may have these two, or what follows from them, in either order.
    pub fn are_unordered(&self, a: usize, b: usize) -> bool {
        self.unordered.iter().any(|ages| ages.contains(&a) && ages.contains(&b))
    }

    /// Whether `list` has just the roots of these ages, in an order that the contract allows.
    pub fn are_listed(&self, ages: &BTreeSet<usize>, list: &[Root]) -> bool {
        let mut left = Vec::from_iter(ages.iter().copied());
        let all_found = list.iter().all(|root| {
            let mut next = left.iter().take_while(|&&age| age == left[0] || self.are_unordered(age, left[0]));
            let found = next.position(|age| self.by_age.get(age) == Some(root));
            found.map(|position| left.remove(position)).is_some()
        });
        all_found && left.is_empty()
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
