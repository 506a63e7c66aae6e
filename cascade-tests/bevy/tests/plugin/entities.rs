//! Entities are linked both ways, whichever side spawns or ends them.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_tests::{Play, app, rules::*};
use cascade::bevy::{CascadeError, Linked, Mutated, Published};

fn handle(app: &App, entity: Entity) -> cascade::Entity {
    app.world().get::<Linked>(entity).unwrap().handle()
}

fn is_alive(app: &mut App, handle: cascade::Entity) -> bool {
    app.act(move |cascade| cascade.simulation().is_alive(handle))
}

fn linked(app: &mut App) -> Vec<Entity> {
    app.world_mut().query_filtered::<Entity, With<Linked>>().iter(app.world()).collect()
}

#[test]
fn an_existing_entity_is_linked_both_ways_and_keeps_its_components() {
    let mut app = app();
    let troll = app.world_mut().spawn(Name::new("troll")).id();
    app.act(move |cascade| cascade.link(troll, Health(5))).unwrap();
    app.frame(1);

    let handle = handle(&app, troll);
    assert_eq!(app.act(move |cascade| (cascade.handle(troll), cascade.entity(handle))), (Ok(handle), Some(troll)));
    assert_eq!((app.health(troll), app.world().get::<Name>(troll).map(Name::as_str)), (Some(5), Some("troll")));
}

#[test]
fn an_entity_takes_facts_in_the_system_that_spawns_it() {
    let mut app = app();
    let troll = app.act(|cascade| {
        let troll = cascade.spawn(Health(5)).unwrap().id();
        cascade.emit(troll, Hurt(2)).unwrap();
        troll
    });
    app.frame(1);
    assert_eq!(app.health(troll), Some(3));
}

#[test]
fn a_second_link_and_a_fact_for_a_stranger_are_refused() {
    let mut app = app();
    let (troll, rock) = (app.creature(5), app.world_mut().spawn_empty().id());
    assert_eq!(app.act(move |cascade| cascade.link(troll, ())), Err(CascadeError::AlreadyLinked(troll)));
    assert_eq!(app.act(move |cascade| cascade.emit(rock, Poison)), Err(CascadeError::NotLinked(rock)));
}

#[test]
fn an_entity_that_a_rule_spawns_gets_one_bevy_entity() {
    let mut app = app();
    app.record(|cry: &Published<Cry>| cry.event);
    let witch = app.creature(5);
    app.emit(witch, Summon(3));
    app.frame(2);

    let [Cry::Arise(summoned)] = app.recorded()[..] else { panic!("one summoning") };
    let imp = app.act(move |cascade| cascade.entity(summoned)).unwrap();
    assert_eq!((handle(&app, imp), app.health(imp), linked(&mut app).len()), (summoned, Some(3), 2));

    app.emit(imp, Poison);
    app.frame(1);
    assert_eq!(app.health(imp), Some(2));
}

#[test]
fn a_rule_despawns_what_it_destroys_even_without_a_mirrored_output() {
    let mut app = app();
    let (witch, ghost) = (app.creature(5), app.act(|cascade| cascade.spawn(()).unwrap().id()));
    let ghost_handle = handle(&app, ghost);
    app.emit(witch, Banish(ghost_handle));
    app.frame(1);

    assert!(!app.exists(ghost));
    assert_eq!(app.act(move |cascade| cascade.entity(ghost_handle)), None);
    assert_eq!(app.act(move |cascade| cascade.emit(ghost, Poison)), Err(CascadeError::NotLinked(ghost)));
}

#[test]
fn a_despawn_destroys_and_the_last_messages_name_the_despawned_entity() {
    let mut app = app();
    app.record(|cry: &Published<Cry>| (cry.entity, cry.event));
    app.record(|health: &Mutated<Health>| (health.entity, health.mutation.next().cloned()));
    let troll = app.creature(5);
    app.frame(1);

    let handle = handle(&app, troll);
    app.world_mut().despawn(troll);
    app.frame(3);

    assert!(!is_alive(&mut app, handle));
    assert_eq!(app.recorded::<(Entity, Cry)>(), [(troll, Cry::Farewell)]);
    assert_eq!(app.recorded::<(Entity, Option<Health>)>(), [(troll, Some(Health(5))), (troll, None)]);
    assert_eq!(linked(&mut app), []);
}

#[test]
fn linking_a_despawned_entity_leaks_nothing() {
    let mut app = app();
    let gone = app.world_mut().spawn_empty().id();
    app.world_mut().despawn(gone);
    let handle = app.act(move |cascade| cascade.link(gone, Health(5)).and_then(|()| cascade.handle(gone))).unwrap();
    app.frame(1);
    assert!(!is_alive(&mut app, handle));
}

#[test]
fn removing_the_link_destroys_and_leaves_the_bevy_entity() {
    let mut app = app();
    let troll = app.creature(5);
    app.frame(1);
    let handle = handle(&app, troll);
    app.world_mut().entity_mut(troll).remove::<Linked>();
    app.frame(1);
    assert_eq!((is_alive(&mut app, handle), app.exists(troll), app.health(troll)), (false, true, None));
}

#[test]
fn a_bevy_child_of_a_destroyed_entity_is_destroyed_in_the_next_tick() {
    let mut app = app();
    let (horse, rider) = (app.creature(5), app.creature(5));
    let handle = handle(&app, rider);
    app.world_mut().entity_mut(horse).add_child(rider);
    app.emit(horse, cascade::Destroy);
    app.frame(1);
    assert_eq!((app.exists(rider), is_alive(&mut app, handle)), (false, true));
    app.frame(1);
    assert!(!is_alive(&mut app, handle));
}

#[test]
fn an_entity_whose_destruction_is_vetoed_lives_on_without_a_bevy_entity() {
    let mut app = app();
    let lich = app.act(|cascade| cascade.spawn((Health(9), Immortal, Bleeding)).unwrap().id());
    let handle = handle(&app, lich);
    app.world_mut().despawn(lich);
    app.frame(3);
    assert_eq!((is_alive(&mut app, handle), linked(&mut app)), (true, vec![]));
}

#[test]
fn a_clone_is_not_linked() {
    let mut app = app();
    let troll = app.creature(5);
    app.world_mut().entity_mut(troll).clone_and_spawn();
    assert_eq!(linked(&mut app), [troll]);
}

#[test]
fn a_handle_that_a_restore_frees_belongs_to_its_new_entity_alone() {
    let mut app = app();
    let snapshot = app.act(|cascade| cascade.simulation().snapshot()).unwrap();
    let undone = app.creature(5);
    app.frame(1);
    let reused = handle(&app, undone);

    app.act(move |cascade| cascade.simulation().restore(&snapshot)).unwrap();
    let troll = app.creature(7);
    app.frame(2);
    assert_eq!((handle(&app, troll), app.health(troll), app.exists(undone)), (reused, Some(7), false));
}

#[test]
fn a_spawn_that_a_restore_undoes_is_despawned() {
    let mut app = app();
    let snapshot = app.act(|cascade| cascade.simulation().snapshot()).unwrap();
    let undone = app.creature(5);
    app.act(move |cascade| cascade.simulation().restore(&snapshot)).unwrap();
    app.frame(1);
    assert!(!app.exists(undone));
}

#[test]
fn what_a_system_destroys_in_a_tick_of_its_own_is_despawned() {
    let mut app = app();
    let troll = app.creature(5);
    let handle = handle(&app, troll);
    app.act(move |cascade| {
        cascade.simulation().destroy(handle);
        cascade.simulation().tick().unwrap();
    });
    app.frame(1);
    assert!(!app.exists(troll));
}
