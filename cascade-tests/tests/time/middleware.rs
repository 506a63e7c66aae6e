//! The chain that the host's inputs pass.

use std::sync::mpsc;

use cascade::{
    Builder, Guardrail, Guardrails, Refusal,
    middleware::{Input, Next},
    prelude::*,
};
use cascade_tests::{Note, notes, schema, subjects};

#[fact]
struct Say(String);

#[fact]
struct Shout;

#[output]
struct Speaker(Entity);

#[reducer(on = Say)]
fn hear(me: Entity, say: &Say, out: Publish<Note>) {
    out.publish(me, Note(say.0.clone()));
}

#[reducer(on = Shout)]
fn shout() -> Say {
    say("hey")
}

fn say(word: &str) -> Say {
    Say(word.to_owned())
}

fn room() -> Builder {
    Simulation::builder(schema!(hear, shout, Speaker))
}

fn append(suffix: &'static str) -> impl FnMut(Input<'_>, &mut Next<'_>) + Send {
    move |input, next| {
        let entity = input.entity();
        match input.take::<Say>() {
            Ok(Say(word)) => next.emit(entity, Say(word + suffix)),
            Err(other) => next.pass(other),
        }
    }
}

fn stutter(input: Input<'_>, next: &mut Next<'_>) {
    next.emit(input.entity(), say("er"));
    next.pass(input);
}

#[test]
fn links_run_in_order_and_what_one_adds_passes_only_the_later_ones() {
    let mut sim = room().middleware(append("1")).middleware(stutter).middleware(append("2")).build().unwrap();
    sim.emit(Entity::GLOBAL, say("a"));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["er2", "a12"]);
}

#[test]
fn a_link_can_drop_any_input_in_any_tick_and_a_destroy_too() {
    let mut sim = room().middleware(|_, _| {}).build().unwrap();
    let speaker = sim.spawn(());
    for _ in 0..3 {
        sim.emit(speaker, Shout);
        sim.emit_all([(speaker, say("a"))]);
        sim.try_emit(speaker, say("b")).unwrap();
        sim.destroy(speaker);
        assert_eq!(sim.tick().unwrap().accepted, 0);
    }
    assert!(sim.is_alive(speaker));
}

#[test]
fn a_link_can_read_the_state_and_send_an_input_elsewhere() {
    let delegate = |input: Input<'_>, next: &mut Next<'_>| {
        let entity = next.state().get::<Speaker>(input.entity()).map_or(input.entity(), |speaker| speaker.0);
        next.pass(input.on(entity));
    };
    let mut sim = room().middleware(delegate).build().unwrap();
    let herald = sim.spawn(());
    let king = sim.spawn(Speaker(herald));
    sim.emit(king, Shout);
    sim.tick().unwrap();
    assert_eq!(subjects::<Note>(&sim), [herald]);
}

#[test]
fn timers_the_facts_of_rules_and_restored_inputs_pass_no_link() {
    let (log, seen) = mpsc::channel();
    let record = move |input: Input<'_>, next: &mut Next<'_>| {
        log.send(format!("{input:?}")).unwrap();
        next.pass(input);
    };
    let mut sim = room().middleware(record).build().unwrap();
    sim.after(1, Entity::GLOBAL, say("late"));
    sim.emit(Entity::GLOBAL, Shout);
    let start = sim.snapshot().unwrap();
    sim.restore(&start).unwrap();
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["late", "hey"]);
    assert_eq!(Vec::from_iter(seen.try_iter()), ["Shout"]);
}

#[test]
fn a_link_can_translate_a_fact_that_the_schema_does_not_know() {
    #[fact]
    struct Key(char);

    let translate = |input: Input<'_>, next: &mut Next<'_>| match input.get::<Key>() {
        Some(Key('s')) => next.emit(input.entity(), Shout),
        _ => next.pass(input),
    };
    let mut sim = room().middleware(translate).build().unwrap();
    assert_eq!(sim.try_emit(Entity::GLOBAL, Key('s')), Ok(()));
    assert_eq!(sim.try_emit(Entity::GLOBAL, Key('x')), Err(Refusal::UnknownType("Key".into())));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["hey"]);
}

#[test]
fn added_inputs_count_toward_the_guardrail() {
    let limits = Guardrails { queued_inputs: 3, ..Guardrails::default() };
    let mut sim = room().guardrails(limits).middleware(stutter).build().unwrap();
    sim.emit(Entity::GLOBAL, say("a"));
    let refusal = Refusal::Guardrail { guardrail: Guardrail::QueuedInputs, limit: 3 };
    assert_eq!(sim.try_emit(Entity::GLOBAL, say("b")), Err(refusal));
}
