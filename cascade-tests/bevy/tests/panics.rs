//! A mirror or a relay that is refused panics at the app's line. This is a program of its own, since it sets the panic
//! hook.

use std::{panic, sync::mpsc};

use bevy_app::App;
use bevy_ecs::prelude::Component;
use bevy_tests::app;
use cascade::bevy::CascadeApp;

#[cascade::output]
#[derive(Clone, Component)]
struct Mana;

#[cascade::event]
struct Thunder;

#[test]
fn each_refusal_is_reported_where_the_app_calls() {
    let calls: [(u32, fn()); _] = [
        (line!(), || _ = App::new().mirror::<Mana>()),
        (line!(), || _ = app().mirror::<Mana>()),
        (line!(), || _ = app().mirror_as(|_: &Mana| ())),
        (line!(), || _ = app().relay_mutations::<Mana>()),
        (line!(), || _ = app().relay_events::<Thunder>()),
    ];
    let (sender, places) = mpsc::channel();
    panic::set_hook(Box::new(move |info| _ = sender.send(info.location().map(|at| (at.file().to_owned(), at.line())))));
    calls.into_iter().for_each(|(_, call)| _ = panic::catch_unwind(call));
    drop(panic::take_hook());
    assert_eq!(Vec::from_iter(places), calls.map(|(line, _)| Some((file!().to_owned(), line))));
}
