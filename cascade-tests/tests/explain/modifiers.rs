//! Explanations of modifiers and patterns.

use cascade::prelude::*;
use cascade_tests::schema;

use crate::{assert_reads, traced};

#[fact(bag)]
enum Hit {
    Cut(u32),
    Burn(u32),
}

#[output]
struct Ward(Entity);

#[output]
struct Health(u32);

#[modifier(Hit::Cut(power), priority = 2)]
fn sharpen(power: u32) -> Hit {
    Hit::Cut(power * 2)
}

#[modifier(Hit, priority = 1)]
fn divert(hit: Hit, ward: &Ward, again: Emit<Hit>) -> Option<Hit> {
    again.emit(ward.0, hit);
    None
}

#[modifier(Hit::Cut(power))]
fn heat(power: u32) -> Hit {
    if power > 5 { Hit::Burn(power) } else { Hit::Cut(power) }
}

#[committer(on = Hit::Cut(power))]
fn bleed(health: &mut Health, power: u32) {
    health.0 -= power;
}

/// A king and his guard, after the king has had a cut.
fn ambush(power: u32) -> (Simulation, Entity, Entity) {
    let mut sim = traced(schema!(sharpen, divert, heat, bleed));
    let guard = sim.spawn(Health(9));
    let king = sim.spawn((Health(9), Ward(guard)));
    sim.tick().unwrap();
    sim.emit(king, Hit::Cut(power));
    sim.tick().unwrap();
    (sim, king, guard)
}

#[test]
fn why_leads_through_the_modifiers_that_made_a_difference() {
    let (sim, _, guard) = ambush(2);
    let lines = [
        "Health(9) -> Health(5) on #1, from bleed",
        "└─ Hit::Cut(4) on #1, from divert",
        "   └─ Hit::Cut(4) on #2, dropped by divert, from sharpen",
        "      └─ Hit::Cut(2) on #2, from the host",
    ];
    assert_reads(&sim, sim.why::<Health>(guard).unwrap(), &lines);
}

#[test]
fn what_a_modifier_emits_is_caused_by_the_value_that_it_got() {
    #[event]
    struct Clang;

    #[modifier(Hit, priority = 9)]
    fn ring(me: Entity, hit: Hit, clang: Publish<Clang>) -> Hit {
        clang.publish(me, Clang);
        hit
    }

    let mut sim = traced(schema!(ring, sharpen));
    sim.emit(Entity::GLOBAL, Hit::Cut(1));
    sim.tick().unwrap();
    let lines = ["Clang on #global, from ring", "└─ Hit::Cut(1) on #global, from the host"];
    assert_reads(&sim, sim.all_events().next().unwrap().why().unwrap(), &lines);
}

#[test]
fn a_dropped_fact_is_missed_only_by_the_rules_after_its_modifier() {
    let (sim, king, _) = ambush(2);
    assert_reads(&sim, sim.why_not("sharpen", king).unwrap(), &["sharpen ran for #2 in tick 1"]);
    assert_reads(&sim, sim.why_not("divert", king).unwrap(), &["divert ran for #2 in tick 1"]);
    for rule in ["heat", "bleed"] {
        let lines = [
            &format!("{rule} did not run for #2 in tick 1"),
            "- it missed Hit::Cut(4) on #2, dropped by divert, from sharpen",
            "  └─ Hit::Cut(2) on #2, from the host",
        ];
        assert_reads(&sim, sim.why_not(rule, king).unwrap(), &lines);
    }
}

#[test]
fn a_modifier_misses_what_enters_the_chain_below_it() {
    let (sim, _, guard) = ambush(2);
    let lines = [
        "sharpen did not run for #1 in tick 1",
        "- only later modifiers saw Hit::Cut(4) on #1, from divert",
        "  └─ Hit::Cut(4) on #2, dropped by divert, from sharpen",
        "     └─ Hit::Cut(2) on #2, from the host",
    ];
    assert_reads(&sim, sim.why_not("sharpen", guard).unwrap(), &lines);
}

#[test]
fn a_pattern_is_held_to_the_value_that_its_rule_would_get() {
    let (mut sim, _, guard) = ambush(0);
    sim.emit(guard, Hit::Cut(3));
    sim.tick().unwrap();
    assert_reads(&sim, sim.why_not("heat", guard).unwrap(), &["heat ran for #1 in tick 2"]);
    assert_reads(
        &sim,
        sim.why_not("divert", guard).unwrap(),
        &["divert did not run for #1 in tick 2", "- the entity had no `Ward`"],
    );
    let lines = [
        "bleed did not run for #1 in tick 2",
        "- its pattern does not match Hit::Burn(6) on #1, from heat",
        "  └─ Hit::Cut(6) on #1, from sharpen",
        "     └─ Hit::Cut(3) on #1, from the host",
    ];
    assert_reads(&sim, sim.why_not("bleed", guard).unwrap(), &lines);
}
