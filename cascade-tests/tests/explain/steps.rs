//! Explanations lead through the steps of a tick.

use cascade::{Reason, prelude::*};
use cascade_tests::{assert_mentions, schema};

use crate::{assert_reads, brief, traced};

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
struct Wound(u32);

#[fact]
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
#[ignore = "`why_not` takes the facts of all steps for one set, and then gives dormancy as its last resort"]
fn why_not_does_not_call_an_entity_dormant_whose_facts_came_in_different_steps() {
    #[reduce_when(Hit, Wound)]
    fn stagger() {}

    let mut sim = traced(schema!(absorb, stagger));
    let knight = sim.spawn(Block(0));
    sim.emit(knight, Hit(5));
    sim.tick().unwrap();
    let why_not = sim.why_not("stagger", knight).unwrap();
    assert!(!why_not.reasons.iter().any(|reason| matches!(reason, Reason::Dormant)), "{why_not}");
}

#[test]
#[ignore = "`why_not` takes the facts of all steps for one set"]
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
