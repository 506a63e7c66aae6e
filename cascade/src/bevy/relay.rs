//! Turns mutations and events into components and messages.
//!
//! Each relay reads a subscription of its own, so it also follows the ticks that a system runs by itself.

use std::collections::BTreeMap;

use bevy_ecs::{entity::EntityHashSet, prelude::*};

use super::{Mutated, Published, links::Links};
use crate::{EventSubscription, Mutation, Output, Simulation, Subscription};

pub(super) trait Relay: Send + Sync {
    /// Starts over on another simulation.
    fn subscribe(&mut self, simulation: &mut Simulation);

    /// Passes on to Bevy whatever this relay has not yet read.
    fn pass_on(&mut self, simulation: &Simulation, links: &mut Links, commands: &mut Commands);
}

/// The changes of `S`, by Bevy entity. As a relay it writes them as messages.
pub(super) struct Changes<S> {
    subscription: Subscription<S>,
    batch: Vec<Mutation<S>>,
}

impl<S: Output> Changes<S> {
    pub fn new(subscription: Subscription<S>) -> Self {
        Self { subscription, batch: Vec::new() }
    }

    fn read(
        &mut self,
        simulation: &Simulation,
        links: &mut Links,
        commands: &mut Commands,
        mut deliver: impl FnMut(&mut Commands, Entity, Mutation<S>),
    ) {
        // A retired handle may now mean a new entity, which a subscription cannot tell from the old one. So the
        // handle's mutation is split into a removal and a creation. With no mutation, the two values are equal.
        self.subscription.read_into(&mut self.batch);
        let of_retired = self.batch.extract_if(.., |mutation| links.retired().contains_key(&mutation.entity));
        let mut old_values = BTreeMap::from_iter(of_retired.map(|mutation| (mutation.entity, mutation.previous)));
        for (&handle, &entity) in links.retired() {
            if let previous @ Some(_) = old_values.remove(&handle).unwrap_or_else(|| simulation.published(handle)) {
                deliver(commands, entity, Mutation { entity: handle, previous, next: None });
            }
            if let next @ Some(_) = simulation.published(handle) {
                self.batch.push(Mutation { entity: handle, previous: None, next });
            }
        }
        for mutation in self.batch.drain(..) {
            let entity = links.entity_or_spawn(mutation.entity, commands);
            deliver(commands, entity, mutation);
        }
    }
}

impl<S: Output + Send + Sync> Relay for Changes<S> {
    fn subscribe(&mut self, simulation: &mut Simulation) {
        self.subscription = simulation.subscribe_from_state();
    }

    fn pass_on(&mut self, simulation: &Simulation, links: &mut Links, commands: &mut Commands) {
        self.read(simulation, links, commands, |commands, entity, mutation| {
            commands.write_message(Mutated { entity, mutation });
        });
    }
}

pub(super) struct Mirror<S, B> {
    changes: Changes<S>,
    convert: fn(&S) -> B,
    /// The Bevy entities that have the copy. Kept here, since a replaced simulation cannot report the removals.
    holders: EntityHashSet,
}

impl<S: Output, B> Mirror<S, B> {
    pub fn new(subscription: Subscription<S>, convert: fn(&S) -> B) -> Self {
        Self { changes: Changes::new(subscription), convert, holders: EntityHashSet::default() }
    }
}

impl<S: Output + Send + Sync, B: Bundle> Relay for Mirror<S, B> {
    fn subscribe(&mut self, simulation: &mut Simulation) {
        self.changes.subscribe(simulation);
    }

    fn pass_on(&mut self, simulation: &Simulation, links: &mut Links, commands: &mut Commands) {
        for &entity in links.retired().values().filter(|&entity| self.holders.remove(entity)) {
            commands.entity(entity).try_remove::<B>();
        }
        self.changes.read(simulation, links, commands, |commands, entity, mutation| match mutation.next() {
            Some(next) => {
                self.holders.extend(mutation.previous().is_none().then_some(entity));
                commands.entity(entity).try_insert((self.convert)(next));
            }
            None if self.holders.remove(&entity) => _ = commands.entity(entity).try_remove::<B>(),
            None => {}
        });
    }
}

pub(super) struct Events<E> {
    subscription: EventSubscription<E>,
    batch: Vec<(crate::Entity, E)>,
}

impl<E> Events<E> {
    pub fn new(subscription: EventSubscription<E>) -> Self {
        Self { subscription, batch: Vec::new() }
    }
}

impl<E: crate::Event + Send + Sync> Relay for Events<E> {
    fn subscribe(&mut self, simulation: &mut Simulation) {
        self.subscription = simulation.subscribe_events();
    }

    fn pass_on(&mut self, simulation: &Simulation, links: &mut Links, commands: &mut Commands) {
        self.subscription.read_into(&mut self.batch);
        for (handle, event) in self.batch.drain(..) {
            let undone = links.retired().get(&handle).copied().filter(|_| !simulation.is_alive(handle));
            let entity = undone.unwrap_or_else(|| links.entity_or_spawn(handle, commands));
            commands.write_message(Published { entity, event });
        }
    }
}
