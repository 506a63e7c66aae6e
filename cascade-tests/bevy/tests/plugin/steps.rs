//! A tick of several steps reaches Bevy as one: net mutations, and every event in the order of the steps.

use bevy_app::App;
use bevy_ecs::prelude::Entity;
use bevy_tests::{
    Play, app_with,
    rules::{Cry, Health},
};
use cascade::{
    SaveFormat, Simulation, TickOptions, TickStatus,
    bevy::{CascadePlugin, Mutated, Published, Ticked},
};

use duel::{Combo, Parry, Strike};

#[cascade::feature]
mod duel {
    use bevy_tests::rules::{Cry, Health};
    use cascade::prelude::*;

    /// Strikes with each power in turn. At a 0 it waits for a [`Parry`].
    #[fact]
    pub struct Combo(pub Vec<u32>);

    #[fact(bag)]
    #[derive(serde::Serialize, serde::Deserialize)]
    pub struct Strike(pub u32);

    #[fact]
    pub struct Parry;

    #[reducer(on = Combo)]
    fn combo(me: Entity, combo: &Combo, strike: Then<Strike>, parry: Wait<Parry>) {
        combo.0.iter().for_each(|&power| if power == 0 { parry.on(me) } else { strike.emit(me, Strike(power)) });
    }

    #[committer(on = Strike)]
    fn strike(me: Entity, health: &mut Health, strike: &Strike, cries: Publish<Cry>) {
        health.0 -= strike.0;
        cries.publish(me, Cry::Ouch(strike.0));
    }

    #[reducer(on_change = Health)]
    fn die(me: Entity, health: &Health, cries: Publish<Cry>) -> Option<Destroy> {
        (health.0 == 0).then(|| cries.publish(me, Cry::Farewell)).map(|()| Destroy)
    }
}

#[cascade::schema(duel)]
struct Duel;

/// The health before and after.
type Change = (Option<u32>, Option<u32>);

/// An app with a creature of 10 health, which records what Bevy gets from now on.
fn duel(options: TickOptions) -> (App, Entity) {
    let mut app = app_with(CascadePlugin::with_options(Simulation::new(Duel), options));
    app.record(|Ticked(report)| report.status);
    app.record(|cry: &Published<Cry>| cry.event);
    app.record(|Mutated::<Health> { mutation, .. }| -> Change {
        (mutation.previous().map(|health| health.0), mutation.next().map(|health| health.0))
    });
    let troll = app.creature(10);
    assert_eq!(tick(&mut app).0, [(None, Some(10))]);
    (app, troll)
}

/// Runs fixed steps up to a commit, before which Bevy must see nothing. Also gives the number of suspensions.
fn tick(app: &mut App) -> (Vec<Change>, Vec<Cry>, usize) {
    let before = app.healths();
    for suspensions in 0..100 {
        app.frame(1);
        let (changes, cries) = (app.recorded(), app.recorded());
        if app.recorded::<TickStatus>() == [TickStatus::Committed] {
            return (changes, cries, suspensions);
        }
        assert_eq!((changes, cries, &app.healths()), (vec![], vec![], &before));
    }
    panic!("the tick does not commit");
}

#[test]
fn a_tick_of_several_steps_gives_one_mutation_and_every_event_in_order() {
    for (options, least_suspensions) in [(TickOptions::new(), 0), (TickOptions::new().work_budget(1), 3)] {
        let (mut app, troll) = duel(options);
        app.emit(troll, Combo(vec![3, 1, 2]));
        let (changes, cries, suspensions) = tick(&mut app);
        assert_eq!((changes, cries), (vec![(Some(10), Some(4))], [3, 1, 2].map(Cry::Ouch).to_vec()));
        assert!(suspensions >= least_suspensions && app.health(troll) == Some(4));

        // The last strike finds nobody.
        app.emit(troll, Combo(vec![1, 3, 5]));
        let (changes, cries, _) = tick(&mut app);
        assert_eq!((changes, cries), (vec![(Some(4), None)], vec![Cry::Ouch(1), Cry::Ouch(3), Cry::Farewell]));
        assert!(!app.exists(troll));
    }
}

#[test]
fn a_stack_that_waits_shows_what_came_before_and_goes_on_after_the_answer() {
    for options in [TickOptions::new(), TickOptions::new().work_budget(1)] {
        let (mut app, troll) = duel(options);
        app.emit(troll, Combo(vec![2, 1, 0, 4, 1]));
        let mut seen = vec![tick(&mut app), tick(&mut app)];
        app.emit(troll, Parry);
        app.emit(troll, Strike(1));
        seen.push(tick(&mut app));

        let cries = |powers: &[u32]| Vec::from_iter(powers.iter().copied().map(Cry::Ouch));
        assert_eq!(
            Vec::from_iter(seen.into_iter().map(|(changes, cries, _)| (changes, cries))),
            [
                (vec![(Some(10), Some(7))], cries(&[2, 1])),
                (vec![], vec![]),
                (vec![(Some(7), Some(1))], cries(&[1, 4, 1]))
            ]
        );
    }
}

#[test]
fn a_loaded_stack_goes_on_for_the_new_bevy_entity() {
    let (mut app, old) = duel(TickOptions::new());
    app.emit(old, Combo(vec![2, 0, 4]));
    tick(&mut app);
    let handle = app.act(move |cascade| {
        let (handle, save) = (cascade.handle(old).unwrap(), cascade.simulation().save(SaveFormat::Binary).unwrap());
        cascade.simulation().load(&save).unwrap();
        handle
    });
    let new = app.act(move |cascade| cascade.entity(handle).unwrap());
    app.emit(new, Parry);
    assert_eq!((tick(&mut app).1, app.health(new), app.exists(old)), (vec![Cry::Ouch(4)], Some(4), false));
}
