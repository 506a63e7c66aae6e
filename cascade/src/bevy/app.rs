//! The methods that choose an app's relays.

use std::any::TypeId;

use bevy_app::App;
use bevy_ecs::prelude::*;

use super::{
    Mutated, Published,
    bridge::Bridge,
    relay::{Changes, Events, Mirror},
};
use crate::Output;

/// Chooses what the simulation shows to Bevy.
///
/// # Panics
///
/// Each method panics if [`CascadePlugin`](super::CascadePlugin) has not been added yet, or if the schema does not know
/// the type. If a system later replaces the simulation with one whose schema lacks the type, that panics too.
pub trait CascadeApp {
    /// Keeps a copy of the output `S` on each holder's Bevy entity.
    ///
    /// The copy is inserted when the output changes, so `Changed<S>` and observers work. Nothing is copied back to the
    /// simulation. Declare `S` with `#[component(immutable)]`, so that Bevy rejects `&mut S`.
    ///
    /// # Panics
    ///
    /// If the plugin has not been added, or the schema does not know `S`.
    #[track_caller]
    fn mirror<S: Output + Component + Clone>(&mut self) -> &mut Self {
        self.mirror_as(S::clone)
    }

    /// Like [`mirror`](Self::mirror), but inserts the components that `convert` makes from the output.
    ///
    /// # Panics
    ///
    /// If the plugin has not been added, or the schema does not know `S`.
    fn mirror_as<S: Output + Send + Sync, B: Bundle>(&mut self, convert: fn(&S) -> B) -> &mut Self;

    /// Writes a [`Mutated<S>`] message for each mutation of `S`. A second call does nothing.
    ///
    /// # Panics
    ///
    /// If the plugin has not been added, or the schema does not know `S`.
    fn relay_mutations<S: Output + Send + Sync>(&mut self) -> &mut Self;

    /// Writes a [`Published<E>`] message for each event `E`. A second call does nothing.
    ///
    /// # Panics
    ///
    /// If the plugin has not been added, or the schema does not know `E`.
    fn relay_events<E: crate::Event + Send + Sync>(&mut self) -> &mut Self;
}

impl CascadeApp for App {
    #[track_caller]
    fn mirror_as<S: Output + Send + Sync, B: Bundle>(&mut self, convert: fn(&S) -> B) -> &mut Self {
        let mut bridge = bridge(self);
        let mirror = Mirror::new(bridge.parts().0.subscribe_from_state(), convert);
        bridge.relays.push(Box::new(mirror));
        self
    }

    #[track_caller]
    fn relay_mutations<S: Output + Send + Sync>(&mut self) -> &mut Self {
        if is_first_relay::<Mutated<S>>(self) {
            let mut bridge = bridge(self);
            let changes = Changes::new(bridge.parts().0.subscribe::<S>());
            bridge.relays.push(Box::new(changes));
        }
        self
    }

    #[track_caller]
    fn relay_events<E: crate::Event + Send + Sync>(&mut self) -> &mut Self {
        if is_first_relay::<Published<E>>(self) {
            let mut bridge = bridge(self);
            let events = Events::new(bridge.parts().0.subscribe_events::<E>());
            bridge.relays.push(Box::new(events));
        }
        self
    }
}

/// Registers the message, and tells whether it is new. Two plugins may ask for one message, and must not get it twice.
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
