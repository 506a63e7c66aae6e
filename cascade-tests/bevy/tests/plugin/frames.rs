//! Everything arrives exactly once, however many fixed steps a frame has.

use bevy_app::{App, FixedUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_tests::{Play, app, app_with, rules::*};
use cascade::{
    Simulation, TickOptions, TickStatus,
    bevy::{Cascade, CascadeApp, CascadePlugin, CascadeSystems, Linked, Mutated, Published, Ticked},
};

/// The fixed steps of each frame, twelve in all.
const PACES: [&[u32]; 4] =
    [&[1; 12], &[12], &[0, 0, 0, 5, 0, 0, 0, 0, 1, 6], &[2, 0, 0, 0, 1, 1, 0, 3, 0, 0, 0, 0, 0, 4, 1]];

/// The health in each mutation and the number of cries, for each of three readers.
#[derive(Resource, Default)]
struct Seen([(Vec<u32>, usize); 3]);

fn read<const READER: usize>(
    mut mutations: MessageReader<Mutated<Health>>,
    mut cries: MessageReader<Published<Cry>>,
    mut seen: ResMut<Seen>,
) {
    seen.0[READER].0.extend(mutations.read().map(|message| message.mutation.next().unwrap().0));
    seen.0[READER].1 += cries.read().count();
}

fn tick_number(app: &mut App) -> u64 {
    app.act(|cascade| cascade.simulation().tick_number())
}

#[test]
fn every_reader_gets_each_message_once_at_any_pace() {
    for pace in PACES {
        let mut app = app();
        app.init_resource::<Seen>()
            .add_systems(Update, read::<0>)
            .add_systems(FixedUpdate, (read::<1>.after(CascadeSystems), read::<2>.before(CascadeSystems)));
        app.act(|cascade| _ = cascade.spawn((Health(100), Bleeding)).unwrap());
        pace.iter().chain(&[0, 0, 0, 1]).for_each(|&steps| app.frame(steps));

        let after = |ticks: u32| (Vec::from_iter((1..=ticks).map(|tick| 100 - tick)), ticks as usize);
        // The reader that runs before the tick is one step behind.
        assert_eq!(app.world().resource::<Seen>().0, [after(13), after(13), after(12)], "{pace:?}");
        assert_eq!(tick_number(&mut app), 13);
    }
}

#[test]
fn a_fact_from_each_frame_counts_once_at_any_pace() {
    for pace in PACES {
        let mut app = app();
        let troll = app.creature(100);
        app.add_systems(Update, move |mut cascade: Cascade| -> Result { Ok(cascade.emit(troll, Hurt(1))?) });
        pace.iter().chain(&[1]).for_each(|&steps| app.frame(steps));

        // `Update` runs after the fixed steps, so the last frame's fact still waits.
        assert_eq!(app.health(troll), Some(100 - pace.len() as u32), "{pace:?}");
    }
}

#[test]
fn a_fact_emitted_before_the_tick_shows_after_it_in_the_same_step() {
    fn hurt(creature: Single<Entity, With<Linked>>, mut cascade: Cascade) -> Result {
        Ok(cascade.emit(*creature, Hurt(2))?)
    }

    fn look(health: Single<&Health>, mut seen: ResMut<Seen>) {
        seen.0[0].0.push(health.0);
    }

    let mut app = app();
    app.creature(10);
    app.init_resource::<Seen>().add_systems(FixedUpdate, (hurt.before(CascadeSystems), look.after(CascadeSystems)));
    app.frame(3);
    assert_eq!(app.world().resource::<Seen>().0[0].0, [8, 6, 4]);
}

#[test]
fn asking_twice_relays_once() {
    let mut app = app();
    app.relay_mutations::<Health>().relay_events::<Cry>().init_resource::<Seen>().add_systems(Update, read::<0>);
    app.act(|cascade| _ = cascade.spawn((Health(10), Bleeding)).unwrap());
    app.frame(1);
    assert_eq!(app.world().resource::<Seen>().0[0], (vec![9], 1));
}

#[test]
fn a_suspended_tick_shows_nothing_until_it_commits() {
    let mut app = app_with(CascadePlugin::with_options(Simulation::new(Game), TickOptions::new().work_budget(1)));
    app.record(|Ticked(report)| report.status);
    app.record(|cry: &Published<Cry>| cry.event);
    let troll = app.creature(10);
    app.emit(troll, Poison);

    app.frame(1);
    assert_eq!(app.recorded::<TickStatus>(), [TickStatus::Suspended]);
    assert_eq!((app.health(troll), app.recorded::<Cry>()), (None, vec![]));

    while tick_number(&mut app) < 2 {
        app.frame(1);
    }
    assert_eq!((app.health(troll), app.recorded::<Cry>()), (Some(9), vec![Cry::Ouch(1)]));
}

#[test]
fn a_run_condition_pauses_the_simulation() {
    #[derive(Resource)]
    struct Running;

    let mut app = app();
    app.configure_sets(FixedUpdate, CascadeSystems.run_if(resource_exists::<Running>));
    app.frame(3);
    app.insert_resource(Running).frame(2);
    assert_eq!(tick_number(&mut app), 2);
}
