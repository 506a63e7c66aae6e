//! Explanations lead through the steps of a tick.

use cascade::{Reason, prelude::*};
use cascade_tests::{assert_mentions, schema};

use crate::{assert_reads, brief, traced};

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
struct Wound(u32);

#[fact(set)]
struct Blessed;

#[output]
struct Block(u32);

#[output]
struct Health(u32);

#[output]
struct Scars(usize);

#[committer(on = Hit)]
fn absorb(block: &mut Block, hit: &Hit) -> Option<Wound> {
    let stopped = hit.0.min(block.0);
    block.0 -= stopped;
    (hit.0 > stopped).then(|| Wound(hit.0 - stopped))
}

#[committer(on = Wound, unless = Blessed)]
fn bleed(health: &mut Health, wound: &Wound) -> Option<Destroy> {
    health.0 = health.0.saturating_sub(wound.0);
    (health.0 == 0).then_some(Destroy)
}

#[committer]
fn scar(scars: &Scars, wounds: Facts<Wound>) -> Scars {
    Scars(scars.0 + wounds.len())
}

fn knight() -> (Simulation, Entity) {
    let mut sim = traced(schema!(absorb, bleed, scar));
    let knight = sim.spawn((Block(3), Health(10), Scars(0)));
    sim.tick().unwrap();
    (sim, knight)
}

#[test]
fn why_leads_through_a_committer_of_an_earlier_step() {
    let (mut sim, knight) = knight();
    sim.emit_all([2, 5].map(|power| (knight, Hit(power))));
    sim.tick().unwrap();
    let health = [
        "Health(10) -> Health(6) on #1, from bleed",
        "└─ Wound(4) on #1, from absorb",
        "   └─ Hit(5) on #1, from the host",
    ];
    assert_reads(&sim, sim.why::<Health>(knight).unwrap(), &health);
    let block =
        ["Block(3) -> Block(0) on #1, from absorb", "├─ Hit(2) on #1, from the host", "└─ Hit(5) on #1, from the host"];
    assert_reads(&sim, sim.why::<Block>(knight).unwrap(), &block);
}

#[test]
fn a_net_mutation_has_the_causes_of_every_step() {
    let (mut sim, knight) = knight();
    sim.emit(knight, Wound(1));
    sim.emit(knight, Hit(5));
    sim.tick().unwrap();
    let causes =
        ["├─ Wound(1) on #1, from the host", "└─ Wound(2) on #1, from absorb", "   └─ Hit(5) on #1, from the host"];
    let [health, scars] = ["Health(10) -> Health(7) on #1, from bleed", "Scars(0) -> Scars(2) on #1, from scar"];
    assert_reads(&sim, sim.why::<Health>(knight).unwrap(), &[&[health], &causes[..]].concat());
    assert_reads(&sim, sim.why::<Scars>(knight).unwrap(), &[&[scars], &causes[..]].concat());
}

#[test]
fn a_death_in_the_third_step_leads_back_to_the_input() {
    let (mut sim, knight) = knight();
    sim.emit(knight, Hit(20));
    sim.tick().unwrap();
    let lines = [
        "Block(3) -> none on #1",
        "└─ Destroy on #1, from bleed",
        "   └─ Wound(17) on #1, from absorb",
        "      └─ Hit(20) on #1, from the host",
    ];
    assert_reads(&sim, sim.why::<Block>(knight).unwrap(), &lines);
}

#[test]
fn why_not_does_not_call_an_entity_dormant_whose_facts_came_in_different_steps() {
    #[reduce_when(Hit, Wound)]
    fn stagger() {}

    let mut sim = traced(schema!(absorb, stagger));
    let knight = sim.spawn(Block(0));
    sim.emit(knight, Hit(5));
    sim.tick().unwrap();
    let why_not = sim.why_not("stagger", knight).unwrap();
    assert!(!why_not.reasons.iter().any(|reason| matches!(reason, Reason::Dormant)), "{why_not}");
    let lines = [
        "stagger did not run for #1 in tick 0",
        "- it sees the facts of one step, and another step had Wound(5) on #1, from absorb",
        "  └─ Hit(5) on #1, from the host",
    ];
    assert_reads(&sim, why_not, &lines);
}

#[test]
fn why_not_gives_the_reason_of_the_step_in_which_the_fact_came() {
    let (mut sim, _) = knight();
    let golem = sim.spawn(Block(0));
    sim.emit(golem, Blessed);
    sim.emit(golem, Hit(5));
    sim.tick().unwrap();
    let text = brief(&sim, sim.why_not("bleed", golem).unwrap());
    assert!(text.contains("Health") && !text.contains("Blessed"), "{text}");
}

#[test]
fn unless_stops_a_committer_only_in_its_own_step() {
    let (mut sim, knight) = knight();
    sim.emit(knight, Blessed);
    sim.emit(knight, Wound(1));
    sim.tick().unwrap();
    assert_mentions(brief(&sim, sim.why_not("bleed", knight).unwrap()), &["Blessed"]);

    sim.emit(knight, Blessed);
    sim.emit(knight, Wound(1));
    sim.emit(knight, Hit(5));
    sim.tick().unwrap();
    let lines = [
        "Health(10) -> Health(8) on #1, from bleed",
        "└─ Wound(2) on #1, from absorb",
        "   └─ Hit(5) on #1, from the host",
    ];
    assert_reads(&sim, sim.why::<Health>(knight).unwrap(), &lines);
}

#[test]
fn a_rule_that_ran_in_one_step_tells_what_stopped_it_in_another() {
    let (mut sim, knight) = knight();
    sim.emit(knight, Blessed);
    sim.emit(knight, Wound(1));
    sim.emit(knight, Hit(5));
    sim.tick().unwrap();
    let lines = ["bleed ran for #1 in tick 1", "- it runs unless there is Blessed on #1, from the host"];
    assert_reads(&sim, sim.why_not("bleed", knight).unwrap(), &lines);
}

#[test]
fn a_death_stops_committers_only_from_its_own_step_on() {
    let (mut sim, knight) = knight();
    let ghost = sim.spawn((Block(0), Health(1)));
    sim.emit(ghost, Hit(5));
    sim.emit(knight, Hit(5));
    sim.destroy(knight);
    sim.tick().unwrap();
    let lines = ["scar did not run for #2 in tick 1", "- the entity had no `Scars`"];
    assert_reads(&sim, sim.why_not("scar", ghost).unwrap(), &lines);
    let reasons = sim.why_not("absorb", knight).unwrap().reasons;
    assert!(matches!(reasons[..], [Reason::Destroyed(_), Reason::Dropped(_)]), "{reasons:?}");
}

#[test]
fn a_fact_for_an_entity_that_an_earlier_step_destroyed_finds_it_dead() {
    #[committer(on = Hit)]
    fn curse(_: &mut Block, _: &Hit, out: Emit<Wound>, state: StateOf<Health>) {
        state.iter().for_each(|(victim, _)| out.emit(victim, Wound(1)));
    }

    let mut sim = traced(schema!(curse, bleed));
    let (witch, victim) = (sim.spawn(Block(0)), sim.spawn(Health(5)));
    sim.tick().unwrap();
    sim.emit(witch, Hit(1));
    sim.destroy(victim);
    sim.tick().unwrap();
    let reasons = sim.why_not("bleed", victim).unwrap().reasons;
    assert!(matches!(reasons[..], [Reason::NotAlive, Reason::Dropped(_)]), "{reasons:?}");
}

#[test]
fn why_not_knows_the_outputs_that_earlier_steps_gave_and_removed() {
    #[committer]
    fn toggle(health: Option<&Health>, _: Facts<Hit>) -> Commit<Health> {
        if health.is_some() { Commit::Remove } else { Commit::Set(Health(1)) }
    }

    #[reducer(on = Wound)]
    fn wince(_: &Health, _: &Scars) {}

    let mut sim = traced(schema!(absorb, toggle, wince));
    let (loser, gainer) = (sim.spawn((Block(0), Health(1), Scars(0))), sim.spawn(Block(0)));
    sim.emit_all([loser, gainer].map(|entity| (entity, Hit(1))));
    sim.tick().unwrap();
    let reasons = [loser, gainer].map(|entity| format!("{:?}", sim.why_not("wince", entity).unwrap().reasons));
    assert_eq!(reasons, [r#"[NoOutput("Health")]"#, r#"[NoOutput("Scars")]"#]);
}

#[test]
fn why_not_names_an_output_that_an_earlier_call_of_the_step_took() {
    #[committer(on = Blessed)]
    fn disarm(block: &mut Option<Block>, _: &Blessed) {
        *block = None;
    }

    let mut sim = traced(schema!(absorb, disarm));
    let knight = sim.spawn(Block(3));
    sim.emit(knight, Blessed);
    sim.emit(knight, Hit(5));
    sim.tick().unwrap();
    let lines = ["absorb did not run for #1 in tick 0", "- the entity had no `Block`"];
    assert_reads(&sim, sim.why_not("absorb", knight).unwrap(), &lines);
}
