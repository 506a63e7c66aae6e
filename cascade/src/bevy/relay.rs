//! Turns mutations and events into components and messages.
//!
//! Each relay reads a subscription of its own, so it also follows a restore, and the ticks that a
//! system runs by itself.

use std::any::{TypeId, type_name};

use bevy_app::App;
use bevy_ecs::prelude::*;

use super::{Mutated, Published, bridge::Bridge};
use crate::{Output, Refusal};

/// Chooses what the simulation shows to Bevy.
///
/// # Panics
///
/// Each method panics if [`CascadePlugin`](super::CascadePlugin) has not been added yet. Those for
/// an output also do if the schema does not know it.
pub trait CascadeApp {
    /// Keeps a copy of the output `S` on each holder's Bevy entity.
    ///
    /// The copy is inserted when the output changes, so `Changed<S>` and observers work. Nothing is
    /// copied back: declare it `#[component(immutable)]`, and Bevy rejects `&mut S`.
    fn mirror<S: Output + Component + Clone>(&mut self) -> &mut Self {
        self.mirror_as(S::clone)
    }

    /// Like [`mirror`](Self::mirror), with components that are made from the output.
    fn mirror_as<S: Output + Send + Sync, B: Bundle>(&mut self, convert: fn(&S) -> B) -> &mut Self;

    /// Writes a [`Mutated<S>`] for each mutation of `S`. A second call does nothing.
    fn relay_mutations<S: Output + Send + Sync>(&mut self) -> &mut Self;

    /// Writes a [`Published<E>`] for each event `E`. A second call does nothing.
    fn relay_events<E: crate::Event + Send + Sync>(&mut self) -> &mut Self;
}

impl CascadeApp for App {
    #[track_caller]
    fn mirror_as<S: Output + Send + Sync, B: Bundle>(&mut self, convert: fn(&S) -> B) -> &mut Self {
        let mut bridge = bridge_for::<S>(self);
        let (subscription, mut batch) = (bridge.simulation().subscribe_from_state::<S>(), Vec::new());
        bridge.relays.push(Box::new(move |links, commands| {
            subscription.read_into(&mut batch);
            for mutation in batch.drain(..) {
                let entity = links.entity_or_spawn(mutation.entity(), commands);
                let mut entity = commands.entity(entity);
                match mutation.next() {
                    Some(next) => entity.try_insert(convert(next)),
                    None => entity.try_remove::<B>(),
                };
            }
        }));
        self
    }

    #[track_caller]
    fn relay_mutations<S: Output + Send + Sync>(&mut self) -> &mut Self {
        if is_first_relay::<Mutated<S>>(self) {
            let mut bridge = bridge_for::<S>(self);
            let (subscription, mut batch) = (bridge.simulation().subscribe::<S>(), Vec::new());
            bridge.relays.push(Box::new(move |links, commands| {
                subscription.read_into(&mut batch);
                for mutation in batch.drain(..) {
                    let entity = links.entity_or_spawn(mutation.entity(), commands);
                    commands.write_message(Mutated { entity, mutation });
                }
            }));
        }
        self
    }

    #[track_caller]
    fn relay_events<E: crate::Event + Send + Sync>(&mut self) -> &mut Self {
        if is_first_relay::<Published<E>>(self) {
            let mut bridge = bridge(self);
            let (subscription, mut batch) = (bridge.simulation().subscribe_events::<E>(), Vec::new());
            bridge.relays.push(Box::new(move |links, commands| {
                subscription.read_into(&mut batch);
                for (handle, event) in batch.drain(..) {
                    let entity = links.entity_or_spawn(handle, commands);
                    commands.write_message(Published { entity, event });
                }
            }));
        }
        self
    }
}

/// Registers the message. Two plugins may ask for the same one, and must not get it twice.
fn is_first_relay<M: Message>(app: &mut App) -> bool {
    #[derive(Resource, Default)]
    struct Relayed(Vec<TypeId>);

    let mut relayed = app.add_message::<M>().world_mut().get_resource_or_init::<Relayed>();
    let is_first = !relayed.0.contains(&TypeId::of::<M>());
    relayed.0.extend(is_first.then_some(TypeId::of::<M>()));
    is_first
}

#[track_caller]
fn bridge(app: &mut App) -> Mut<'_, Bridge> {
    app.world_mut().get_resource_mut().expect("add `CascadePlugin` before choosing what it mirrors and relays")
}

#[track_caller]
fn bridge_for<S: Output>(app: &mut App) -> Mut<'_, Bridge> {
    let mut bridge = bridge(app);
    let is_known = bridge.simulation().output_id::<S>().is_some();
    assert!(is_known, "{}", Refusal::UnknownType(type_name::<S>().to_owned()));
    bridge
}
