//! A failed tick is reported once, and loses only what it blames.

use std::sync::Mutex;

use bevy_app::App;
use bevy_ecs::{error::FallbackErrorHandler, prelude::*};
use bevy_tests::{Play, app, app_with, rules::*};
use cascade::{
    Blamed, Guardrails, Simulation, TickOptions,
    bevy::{CascadeError, CascadePlugin, Published, TickFailed},
};

/// Queues a sound fact and a faulty one. For each failure, records whether it blames only the latter.
fn sabotage(app: &mut App) -> Entity {
    app.record(|cry: &Published<Cry>| cry.event);
    app.record(|TickFailed(error)| {
        let facts = Vec::from_iter(error.blamed().iter().filter_map(Blamed::fact));
        matches!(facts[..], [fact] if fact.get() == Some(&Explode))
    });
    let troll = app.creature(5);
    app.frame(1);
    app.emit(troll, Hurt(2));
    app.emit(troll, Explode);
    troll
}

fn outcome(app: &mut App, troll: Entity) -> (Vec<bool>, Option<u32>, Vec<Cry>) {
    (app.recorded(), app.health(troll), app.recorded())
}

#[test]
fn by_default_the_rest_of_a_failed_tick_commits_in_the_same_step() {
    let mut app = app();
    let troll = sabotage(&mut app);
    app.frame(1);
    assert_eq!(outcome(&mut app, troll), (vec![true], Some(3), vec![Cry::Ouch(2)]));
}

#[test]
fn a_returned_failure_shows_nothing_and_the_next_step_retries() {
    let mut app = app_with(CascadePlugin::with_options(Simulation::new(Game), TickOptions::new()));
    let troll = sabotage(&mut app);
    app.frame(1);
    assert_eq!(outcome(&mut app, troll), (vec![true], Some(5), vec![]));
    app.frame(1);
    assert_eq!(outcome(&mut app, troll), (vec![], Some(3), vec![Cry::Ouch(2)]));
}

#[test]
fn a_failure_reaches_the_error_handler() {
    static HANDLED: Mutex<Vec<(Severity, String)>> = Mutex::new(Vec::new());

    let mut app = app();
    app.insert_resource(FallbackErrorHandler(|error, _| {
        HANDLED.lock().unwrap().push((error.severity(), error.to_string()));
    }));
    sabotage(&mut app);
    app.frame(3);

    let [(Severity::Error, text)] = &HANDLED.lock().unwrap().clone()[..] else { panic!("one error") };
    assert!(text.contains("explode") && text.contains("boom"), "{text}");
}

#[test]
fn a_despawn_waits_while_the_queue_is_full() {
    let guardrails = Guardrails { queued_inputs: 1, ..Guardrails::default() };
    let mut app = app_with(CascadePlugin::new(Simulation::builder(Game).guardrails(guardrails).build().unwrap()));
    app.record(|cry: &Published<Cry>| cry.event);
    let (troll, imp) = (app.creature(5), app.creature(5));
    app.emit(troll, Poison);
    assert!(matches!(app.act(move |cascade| cascade.emit(troll, Hurt(1))), Err(CascadeError::Refused(_))));

    app.world_mut().despawn(imp);
    app.frame(2);
    assert_eq!(app.recorded::<Cry>(), [Cry::Ouch(1), Cry::Farewell]);
}
