//! Rules that are next to each other in the schedule act as if they had run one after another.

use cascade::{Guardrail, Guardrails, Schema, Threads, prelude::*};
use cascade_tests::{Note, notes, schema, tripped};

#[fact]
struct Knock(u8);

/// A simulation on eager threads, whose one entity has got `Knock(0)` to `Knock(9)`.
fn knocked(schema: Schema, limits: Guardrails) -> (Simulation, Entity) {
    let threads = Threads::new(2).unwrap().eager();
    let mut sim = Simulation::builder(schema).guardrails(limits).threads(threads).build().unwrap();
    let door = sim.spawn(());
    sim.emit_all((0..10).map(|number| (door, Knock(number))));
    (sim, door)
}

#[veto(Knock)]
fn muffle(knock: &Knock) -> bool {
    knock.0 > 1
}

#[reducer(on = Knock)]
fn answer(me: Entity, knock: &Knock, notes: Publish<Note>) {
    notes.publish(me, Note(knock.0.to_string()));
}

#[reducer(on = Knock)]
fn delay(me: Entity, later: Later<Knock>) {
    later.after(1, me, Knock(0));
}

#[reducer(on = Knock)]
fn echo(me: Entity, notes: Publish<Note>) {
    notes.publish(me, Note("echo".into()));
}

#[test]
fn a_reader_waits_for_the_veto_just_before_it() {
    let (mut sim, _) = knocked(schema!(muffle, answer), Guardrails::default());
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["0", "1"]);
}

#[test]
fn a_rule_between_two_shared_ones_counts_toward_the_guardrail_in_its_turn() {
    let tick = |facts| knocked(schema!(answer, delay, echo), Guardrails { facts, ..Guardrails::default() }).0.tick();
    assert_eq!(tick(40).unwrap().calls, 30);
    let error = tick(39).unwrap_err();
    assert_eq!((tripped(&error), error.rule().unwrap().name()), ((Guardrail::Facts, 39), "echo"));
}

/// Comparing two of them panics.
#[derive(Clone, Debug)]
struct Touchy;

impl PartialEq for Touchy {
    fn eq(&self, _: &Self) -> bool {
        std::panic::resume_unwind(Box::new("compared"))
    }
}

#[fact(bag)]
struct Claim(#[value(partial_eq)] Touchy);

#[reducer(on = Knock)]
fn first_peer() {}

#[reducer(on = Knock)]
fn second_peer(_: &Claim) {}

#[test]
fn a_panic_in_finding_a_peers_calls_is_blamed_on_that_peer() {
    let (mut sim, entity) = knocked(schema!(first_peer, second_peer), Guardrails::default());
    sim.emit_all([(entity, Claim(Touchy)), (entity, Claim(Touchy))]);
    assert_eq!(sim.tick().unwrap_err().rule().map(|rule| rule.name()), Some("second_peer"));
}
