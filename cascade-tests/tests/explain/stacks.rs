//! Explanations of stacks, waits, changes and newborns.

use cascade::prelude::*;
use cascade_tests::schema;

use crate::{assert_reads, traced};

#[fact(bag)]
struct Gamble;
#[fact(bag)]
struct Discard;
#[fact(bag)]
struct Summon;
#[fact(bag)]
struct Wound(u32);
#[output]
struct Health(u32);
#[output]
struct Scar;
#[event]
struct Cry;

#[reducer(on = Gamble)]
fn gamble(me: Entity, wound: Then<Wound>, discard: Wait<Discard>) {
    wound.emit(me, Wound(1));
    discard.on(me);
    wound.emit(me, Wound(5));
}

#[reducer(on = Summon)]
fn summon(spawn: Spawn<Health>, wound: Emit<Wound>) {
    wound.emit(spawn.spawn(Health(3)), Wound(1));
}

#[committer(on = Wound)]
fn bleed(health: &mut Option<Health>, wound: &Wound) {
    *health = health.as_ref().and_then(|health| health.0.checked_sub(wound.0)).map(Health);
}

#[reducer(on_change = Health)]
fn cry(me: Entity, _: &Health, cry: Publish<Cry>) {
    cry.publish(me, Cry);
}

fn player(health: u32) -> (Simulation, Entity) {
    let mut sim = traced(schema!(gamble, summon, bleed, cry));
    let player = sim.spawn(Health(health));
    sim.tick().unwrap();
    (sim, player)
}

#[track_caller]
fn assert_cry_reads(sim: &Simulation, lines: &[&str]) {
    assert_reads(sim, sim.all_events().last().unwrap().why().unwrap(), lines);
}

#[test]
fn a_change_reads_like_a_mutation_of_its_own_step() {
    let (mut sim, player) = player(9);
    assert_cry_reads(
        &sim,
        &["Cry on #1, from cry", "└─ none -> Health(9) on #1", "   └─ the spawn of #1, from the host"],
    );
    sim.emit_all([1, 2].map(|depth| (player, Wound(depth))));
    sim.emit(player, Gamble);
    sim.tick().unwrap();
    let first = [
        "Cry on #1, from cry",
        "└─ Health(9) -> Health(6) on #1, from bleed",
        "   ├─ Wound(1) on #1, from the host",
        "   └─ Wound(2) on #1, from the host",
    ];
    assert_reads(&sim, sim.all_events().next().unwrap().why().unwrap(), &first);
    let second = [
        "Cry on #1, from cry",
        "└─ Health(6) -> Health(5) on #1, from bleed",
        "   └─ Wound(1) on #1, from gamble",
        "      └─ Gamble on #1, from the host",
    ];
    assert_cry_reads(&sim, &second);
}

#[test]
fn a_resumed_fact_says_that_it_waited() {
    let (mut sim, player) = player(9);
    sim.emit(player, Gamble);
    sim.tick().unwrap();
    sim.emit(player, Discard);
    sim.tick().unwrap();
    let lines = [
        "Health(8) -> Health(3) on #1, from bleed",
        "└─ Wound(5) on #1, from a stack that waited",
        "   └─ Discard on #1, from the host",
    ];
    assert_reads(&sim, sim.why::<Health>(player).unwrap(), &lines);
}

#[test]
fn why_not_finds_a_missing_fact_on_a_waiting_stack() {
    let (mut sim, player) = player(9);
    sim.emit(player, Gamble);
    sim.tick().unwrap();
    sim.tick().unwrap();
    let waits = "- Wound(5) on #1 is still on the stack that waits for `Discard` on #1";
    let lines =
        ["bleed did not run for #1 in tick 2", "- there was no `Wound`, which can come from gamble, summon", waits];
    assert_reads(&sim, sim.why_not("bleed", player).unwrap(), &lines);
    let lines = ["cry did not run for #1 in tick 2", "- its `Health` did not change: ask about bleed", waits];
    assert_reads(&sim, sim.why_not("cry", player).unwrap(), &lines);
}

#[test]
fn why_not_tells_a_removal_and_a_death_from_no_change() {
    let (mut sim, player) = player(1);
    sim.emit(player, Wound(2));
    sim.tick().unwrap();
    let lines = ["cry did not run for #1 in tick 1", "- the entity had no `Health`"];
    assert_reads(&sim, sim.why_not("cry", player).unwrap(), &lines);

    let other = sim.spawn(Health(1));
    sim.tick().unwrap();
    sim.destroy(other);
    sim.tick().unwrap();
    let lines = ["cry did not run for #2 in tick 3", "- nothing is committed after Destroy on #2, from the host"];
    assert_reads(&sim, sim.why_not("cry", other).unwrap(), &lines);
}

#[test]
fn a_newborn_has_its_bundle_and_not_what_its_first_step_commits() {
    #[reducer(on = Wound)]
    fn ache(_: &Health, _: &Scar) {}
    #[committer]
    fn scar(_: Facts<Wound>) -> Scar {
        Scar
    }
    #[reducer(on = Discard)]
    fn mourn(_: &Health) {}

    let mut sim = traced(schema!(summon, bleed, cry, ache, scar, mourn));
    sim.emit(Entity::GLOBAL, Summon);
    sim.tick().unwrap();
    let spirit = sim.all_events().next().unwrap().entity();
    let lines = [
        "Cry on #1, from cry",
        "└─ none -> Health(2) on #1, from bleed",
        "   ├─ Wound(1) on #1, from summon",
        "   │  └─ Summon on #global, from the host",
        "   └─ the spawn of #1, from summon",
        "      └─ Summon on #global, from the host",
    ];
    assert_cry_reads(&sim, &lines);
    let lines = ["ache did not run for #1 in tick 0", "- the entity had no `Scar`"];
    assert_reads(&sim, sim.why_not("ache", spirit).unwrap(), &lines);
    let lines = ["mourn did not run for #1 in tick 0", "- there was no `Discard`, which no rule emits"];
    assert_reads(&sim, sim.why_not("mourn", spirit).unwrap(), &lines);
}
