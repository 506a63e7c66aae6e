//! The read-only parameter.

use bevy_app::FixedUpdate;
use bevy_ecs::{prelude::*, system::RunSystemOnce};
use bevy_tests::{Play, app, rules::*};
use cascade::bevy::{CascadeReader, CascadeSystems};

#[test]
fn a_run_condition_reads_the_simulation() {
    let mut app = app();
    let troll = app.act(|cascade| cascade.spawn((Health(9), Bleeding)).unwrap().id());
    let is_strong = move |cascade: CascadeReader| {
        cascade.simulation().get::<Health>(cascade.handle(troll).unwrap()).is_some_and(|health| health.0 > 6)
    };
    app.configure_sets(FixedUpdate, CascadeSystems.run_if(is_strong));
    app.frame(5);
    assert_eq!(app.health(troll), Some(6));
}

#[test]
fn one_system_can_read_twice_at_once() {
    let mut app = app();
    let troll = app.creature(5);
    let read = |first: CascadeReader, second: CascadeReader| {
        let simulation = first.simulation();
        let (handle, _) = simulation.state().query::<(cascade::Entity, &Health)>().single().unwrap();
        (second.entity(handle), second.simulation().is_alive(handle))
    };
    assert_eq!(app.world_mut().run_system_once(read).unwrap(), (Some(troll), true));
}
