//! Each fact passes its modifiers once, highest priority first.

use cascade::prelude::*;
use cascade_tests::{Note, assert_mentions, blamed, notes, simulation};

#[fact(set)]
struct Hit(u32);
#[output]
struct Vulnerable;
#[output]
struct Split;

#[modifier(Hit, priority = 10)]
fn vulnerable(hit: Hit, _: &Vulnerable) -> Hit {
    Hit(hit.0 * 2)
}

#[modifier(Hit, priority = 5)]
fn split(me: Entity, hit: Hit, _: &Split, again: Emit<Hit>) -> Option<Hit> {
    again.emit(me, Hit(hit.0 / 2));
    again.emit(me, Hit(hit.0 / 2));
    None
}

#[modifier(Hit)]
fn armour(hit: Hit) -> Hit {
    Hit(hit.0.saturating_sub(3))
}

#[veto(Hit)]
fn too_weak(hit: &Hit) -> bool {
    hit.0 == 1
}

#[reducer(on = Hit)]
fn tell(me: Entity, hit: &Hit, out: Publish<Note>) {
    assert_ne!(hit.0, 13);
    out.publish(me, Note(hit.0.to_string()));
}

fn game() -> Simulation {
    simulation!(armour, split, vulnerable, too_weak, tell)
}

#[test]
fn they_run_by_priority_and_one_without_its_output_lets_the_fact_pass() {
    let mut sim = game();
    let (plain, weak) = (sim.spawn(()), sim.spawn(Vulnerable));
    sim.emit_all([(plain, Hit(10)), (weak, Hit(10))]);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["7", "17"]);
}

#[test]
fn they_come_after_the_collapse_and_before_the_vetoes() {
    let mut sim = game();
    sim.emit_all([2, 2, 3, 4].map(|power| (Entity::GLOBAL, Hit(power))));
    let report = sim.tick().unwrap();
    assert_eq!((notes(&sim), report.duplicates, report.vetoed), (vec!["0", "0"], 1, 1));
}

#[test]
fn what_one_emits_of_its_own_fact_enters_the_chain_below_it() {
    let mut sim = game();
    let unit = sim.spawn((Vulnerable, Split));
    sim.emit(unit, Hit(10));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["7", "7"]);
}

#[test]
fn a_retry_and_an_error_have_the_inputs_as_they_were_given() {
    let mut sim = game();
    sim.emit_all([10, 16].map(|power| (Entity::GLOBAL, Hit(power))));
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Hit(16)"]);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["7"]);
}

#[test]
fn a_cycle_compares_facts_as_they_were_emitted() {
    #[reducer(on = Hit)]
    fn echo() -> Hit {
        Hit(7)
    }

    let mut sim = simulation!(armour, echo, tell);
    sim.emit(Entity::GLOBAL, Hit(10));
    assert_eq!(sim.tick().unwrap().duplicates, 1);
    assert_eq!(notes(&sim), ["7", "4"]);
}

#[test]
fn why_shows_each_value_that_a_fact_has_had() {
    let mut sim = game();
    sim.set_tracing(true);
    let unit = sim.spawn(Vulnerable);
    sim.emit(unit, Hit(10));
    sim.tick().unwrap();
    let why = sim.all_events().next().unwrap().why().unwrap();
    assert!(why.nodes().skip(1).map(|node| node.what.to_string()).eq(["Hit(17)", "Hit(20)", "Hit(10)"]));
    assert_mentions(why, &["armour", "vulnerable", "from the host"]);
}
