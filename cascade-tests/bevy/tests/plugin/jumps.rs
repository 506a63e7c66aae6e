//! A load, a restore and a new game give old handles to other entities.

use bevy_app::{App, FixedUpdate};
use bevy_ecs::{prelude::*, system::RunSystemOnce};
use bevy_tests::{Play, app, rules::*};
use cascade::{
    SaveFormat, Simulation, Snapshot,
    bevy::{Cascade, CascadeApp, CascadeError, CascadeSystems, Linked, Mutated, Published},
};

/// A game that has published creatures with these healths.
fn game(healths: &[u32]) -> Simulation {
    let mut simulation = Simulation::new(Game);
    healths.iter().for_each(|&health| _ = simulation.spawn(Health(health)));
    simulation.tick().unwrap();
    simulation
}

/// The two ways to put another game in place of the running one.
const SWITCHES: [fn(&mut Cascade, Simulation); 2] = [
    |cascade, mut game| cascade.simulation().load(&game.save(SaveFormat::Binary).unwrap()).unwrap(),
    |cascade, game| *cascade.simulation() = game,
];

fn snapshot(app: &mut App) -> Snapshot {
    app.act(|cascade| cascade.simulation().snapshot()).unwrap()
}

fn restore(app: &mut App, snapshot: Snapshot) {
    app.act(move |cascade| cascade.simulation().restore(&snapshot)).unwrap();
}

fn with_health(app: &mut App, wanted: u32) -> Entity {
    let mut creatures = app.world_mut().query_filtered::<(Entity, &Health), With<Linked>>();
    creatures.iter(app.world()).find(|(_, health)| health.0 == wanted).unwrap().0
}

fn living(app: &mut App) -> usize {
    app.act(|cascade| cascade.simulation().state().entity_count())
}

#[test]
fn another_game_gets_new_bevy_entities_even_for_equal_values() {
    for switch in SWITCHES {
        let mut app = app();
        let goblins = [5, 6, 7].map(|health| app.creature(health));
        app.frame(1);
        app.act(move |cascade| switch(cascade, game(&[5, 9])));
        app.frame(1);
        assert_eq!((goblins.map(|goblin| app.exists(goblin)), app.healths()), ([false; 3], vec![5, 9]));
    }
}

#[test]
fn mirrors_and_messages_go_on_in_another_game() {
    for switch in SWITCHES {
        let mut app = app();
        app.record(|cry: &Published<Cry>| (cry.entity, cry.event));
        app.act(move |cascade| switch(cascade, game(&[9])));
        app.frame(1);

        app.record(|health: &Mutated<Health>| (health.entity, health.mutation.next().cloned()));
        let chest = with_health(&mut app, 9);
        app.emit(chest, Hurt(2));
        app.frame(1);
        assert_eq!(app.health(chest), Some(7));
        assert_eq!(app.recorded::<(Entity, Cry)>(), [(chest, Cry::Ouch(2))]);
        assert_eq!(app.recorded::<(Entity, Option<Health>)>(), [(chest, Some(Health(9))), (chest, Some(Health(7)))]);
    }
}

#[test]
fn despawning_the_old_level_destroys_nothing_of_the_new_one() {
    for (switch, is_deferred) in SWITCHES.into_iter().flat_map(|switch| [(switch, false), (switch, true)]) {
        let mut app = app();
        let goblin = app.creature(5);
        app.frame(1);
        if !is_deferred {
            app.world_mut().despawn(goblin);
        }
        let change_level = move |mut commands: Commands, mut cascade: Cascade| {
            commands.entity(goblin).try_despawn();
            switch(&mut cascade, game(&[5]));
        };
        app.world_mut().run_system_once(change_level).unwrap();
        app.frame(2);
        assert_eq!((living(&mut app), app.healths()), (1, vec![5]));
    }
}

#[test]
fn old_links_end_within_the_system_that_switches() {
    for switch in SWITCHES {
        let mut app = app();
        let goblin = app.creature(5);
        app.frame(1);
        let troll = app.act(move |cascade| {
            let handle = cascade.handle(goblin).unwrap();
            switch(cascade, game(&[9]));
            assert_eq!((cascade.entity(handle), cascade.handle(goblin)), (None, Err(CascadeError::NotLinked(goblin))));
            assert_eq!(cascade.emit(goblin, Poison), Err(CascadeError::NotLinked(goblin)));
            cascade.spawn(Health(3)).unwrap().id()
        });
        app.frame(1);
        assert_eq!((app.health(troll), app.healths()), (Some(3), vec![3, 9]));
    }
}

#[test]
fn a_bevy_entity_that_is_linked_again_stays_without_its_old_mirrors() {
    for switch in SWITCHES {
        let mut app = app();
        app.mirror_as(|_: &Immortal| Name::new("immortal"));
        let player = app.creature(5);
        app.world_mut().entity_mut(player).insert(Name::new("its own"));
        app.frame(1);
        app.act(move |cascade| {
            switch(cascade, game(&[9]));
            cascade.link(player, ()).unwrap();
        });
        app.frame(1);
        assert_eq!((app.health(player), living(&mut app)), (None, 2));
        assert_eq!(app.world().get::<Name>(player).map(Name::as_str), Some("its own"));
    }
}

#[test]
fn a_paused_app_shows_another_game_at_once() {
    for switch in SWITCHES {
        let mut app = app();
        app.creature(5);
        app.frame(1);
        app.configure_sets(FixedUpdate, CascadeSystems.run_if(|| false));
        app.act(move |cascade| switch(cascade, game(&[9])));
        assert_eq!(app.healths(), [9]);
    }
}

#[test]
fn an_observer_can_switch() {
    #[derive(Event)]
    struct Switch;

    for switch in SWITCHES {
        let mut app = app();
        app.creature(5);
        app.frame(1);
        app.add_observer(move |_: On<Switch>, mut cascade: Cascade| switch(&mut cascade, game(&[9])));
        app.world_mut().trigger(Switch);
        app.world_mut().flush();
        assert_eq!(app.healths(), [9]);
    }
}

#[test]
fn a_game_that_is_put_aside_and_back_is_mirrored_as_it_is_now() {
    let mut app = app();
    let troll = app.creature(5);
    app.frame(1);
    app.act(|cascade| {
        let mut aside = std::mem::replace(cascade.simulation(), game(&[9]));
        cascade.spawn(Health(8)).unwrap();
        aside.spawn(Health(2));
        *cascade.simulation() = aside;
    });
    app.frame(1);
    assert_eq!((app.exists(troll), app.healths()), (false, vec![2, 5]));
}

#[test]
fn a_load_tells_of_each_old_value_as_removed_and_each_new_one_as_created() {
    let mut app = app();
    let goblins = [5, 6].map(|health| app.creature(health));
    app.record(|health: &Mutated<Health>| (health.entity, health.mutation.clone().into_values()));
    app.frame(1);
    let recorded = App::recorded::<(Entity, (Option<Health>, Option<Health>))>;
    recorded(&mut app);

    app.act(|cascade| SWITCHES[0](cascade, game(&[5, 9])));
    app.frame(1);
    let removed = [(goblins[0], 5), (goblins[1], 6)].map(|(old, health)| (old, (Some(Health(health)), None)));
    let created = [5, 9].map(|health| (with_health(&mut app, health), (None, Some(Health(health)))));
    let messages = recorded(&mut app);
    assert!(messages.len() == 4 && removed.iter().chain(&created).all(|it| messages.contains(it)), "{messages:?}");
}

#[test]
fn a_load_that_fails_changes_no_link() {
    let mut app = app();
    let troll = app.creature(5);
    app.act(|cascade| cascade.simulation().load(b"junk")).unwrap_err();
    app.frame(1);
    assert_eq!(app.health(troll), Some(5));
}

#[test]
fn a_handle_that_a_rule_uses_again_after_a_restore_gets_a_new_bevy_entity() {
    for ticks_by_itself in [false, true] {
        let mut app = app();
        let witch = app.creature(5);
        app.frame(1);
        let before = snapshot(&mut app);
        app.emit(witch, Summon(3));
        app.frame(1);
        let undone = with_health(&mut app, 3);

        app.act(move |cascade| {
            let (witch, simulation) = (cascade.handle(witch).unwrap(), cascade.simulation());
            simulation.restore(&before).unwrap();
            simulation.emit(witch, Summon(3));
            if ticks_by_itself {
                simulation.tick().unwrap();
            }
        });
        app.frame(1);
        assert_eq!((app.exists(undone), app.health(witch), app.healths()), (false, Some(5), vec![3, 5]));
    }
}

#[test]
fn a_restore_undoes_a_despawn_after_its_snapshot() {
    let mut app = app();
    let troll = app.creature(5);
    app.frame(1);
    let before = snapshot(&mut app);
    app.world_mut().despawn(troll);
    restore(&mut app, before);
    app.frame(2);
    assert_eq!((living(&mut app), app.healths()), (1, vec![5]));
}

#[test]
fn a_despawn_before_the_snapshot_or_after_the_restore_counts() {
    let mut app = app();
    let [early, late] = [5, 6].map(|health| app.creature(health));
    app.frame(1);
    app.world_mut().despawn(early);
    let between = snapshot(&mut app);
    restore(&mut app, between);
    assert_eq!(app.healths(), [6]);
    app.world_mut().despawn(late);
    app.frame(1);
    assert_eq!(living(&mut app), 0);
}

#[test]
fn a_restore_gives_no_bevy_entity_to_one_that_a_veto_spared_before_the_snapshot() {
    let mut app = app();
    let lich = app.act(|cascade| cascade.spawn((Health(9), Immortal)).unwrap().id());
    app.world_mut().despawn(lich);
    app.frame(1);
    let after = snapshot(&mut app);
    restore(&mut app, after);
    app.frame(1);
    assert_eq!((living(&mut app), app.healths()), (1, vec![]));
}
