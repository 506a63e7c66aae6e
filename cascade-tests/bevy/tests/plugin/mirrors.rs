//! Components follow outputs.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_tests::{Play, app, app_with, rules::*};
use cascade::{
    Simulation,
    bevy::{Cascade, CascadeApp, CascadePlugin},
};

#[test]
fn a_converted_mirror_is_inserted_changed_and_removed_with_its_output() {
    #[derive(Component)]
    struct Hearts(String);

    let mut app = app();
    app.mirror_as(|health: &Health| Hearts("♥".repeat(health.0 as usize)));
    let troll = app.creature(3);
    let hearts = [0, 1, 2].map(|hurt| {
        app.emit(troll, Hurt(hurt));
        app.frame(1);
        app.world().get::<Hearts>(troll).map(|hearts| hearts.0.clone())
    });
    assert_eq!(hearts.each_ref().map(Option::as_deref), [Some("♥♥♥"), Some("♥♥"), None]);
    assert!(app.exists(troll));
}

#[test]
fn change_detection_sees_only_real_changes() {
    #[derive(Resource, Default)]
    struct Changes(Vec<usize>);

    let mut app = app();
    app.init_resource::<Changes>()
        .add_systems(Update, |changed: Query<(), Changed<Health>>, mut changes: ResMut<Changes>| {
            changes.0.push(changed.count())
        });
    let (troll, _) = (app.creature(5), app.creature(5));
    for hurt in [0, 0, 1, 0] {
        app.emit(troll, Hurt(hurt));
        app.frame(1);
    }
    assert_eq!(app.world().resource::<Changes>().0, [2, 0, 1, 0]);
}

#[test]
fn an_observer_of_a_mirror_can_emit() {
    let mut app = app();
    app.add_observer(|added: On<Add<Health>>, mut cascade: Cascade| cascade.emit(added.entity, Poison).unwrap());
    let troll = app.creature(5);
    app.frame(3);
    assert_eq!(app.health(troll), Some(4));
}

#[test]
fn what_the_simulation_held_before_the_plugin_is_mirrored() {
    let mut simulation = Simulation::new(Game);
    simulation.spawn(Health(1));
    simulation.tick().unwrap();
    simulation.spawn(Health(2));

    let mut app = app_with(CascadePlugin::new(simulation));
    app.frame(1);
    assert_eq!(app.healths(), [1, 2]);
}

#[test]
fn mirrors_follow_a_restore() {
    let mut app = app();
    let (hurt, destroyed) = (app.creature(5), app.creature(7));
    app.frame(1);
    let snapshot = app.act(|cascade| cascade.simulation().snapshot()).unwrap();
    app.emit(hurt, Poison);
    app.emit(hurt, Summon(9));
    app.emit(destroyed, cascade::Destroy);
    app.frame(1);
    assert_eq!(app.healths(), [4, 9]);

    app.act(move |cascade| cascade.simulation().restore(&snapshot)).unwrap();
    app.frame(1);
    assert_eq!((app.health(hurt), app.healths()), (Some(5), vec![5, 7]));
}

#[test]
#[should_panic = "add `CascadePlugin` before"]
fn mirroring_without_the_plugin_panics() {
    App::new().mirror::<Health>();
}

#[test]
#[should_panic = "the schema does not know"]
fn mirroring_an_output_of_another_schema_panics() {
    #[cascade::output]
    struct Mana;

    app().mirror_as(|_: &Mana| ());
}

#[test]
#[should_panic = "the schema does not know"]
fn relaying_an_event_of_another_schema_panics() {
    #[cascade::event]
    struct Thunder;

    app().relay_events::<Thunder>();
}
