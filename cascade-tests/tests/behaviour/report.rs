//! What a tick's report counts.

use cascade::{TickReport, TickStatus, prelude::*};
use cascade_tests::simulation;

#[fact]
struct Attack(Entity, u32);

#[fact(set)]
struct Damage(u32);

#[output]
struct Health(u32);

#[reducer(on = Attack)]
fn strike(attack: &Attack, out: Emit<Damage>) {
    out.emit(attack.0, Damage(attack.1));
}

#[veto(Damage)]
fn graze(damage: &Damage) -> bool {
    damage.0 == 1
}

#[committer]
fn wound(health: &Health, hits: Facts<Damage>) -> Health {
    Health(health.0.strict_sub(hits.iter().map(|hit| hit.0).sum()))
}

fn counts(report: &TickReport) -> [u64; 7] {
    let TickReport { accepted, duplicates, rejected, vetoed, calls, skipped, mutations, .. } = *report;
    [accepted, duplicates, rejected, vetoed, calls, skipped, mutations]
}

#[test]
fn each_fact_is_counted_once_by_its_fate() {
    let mut sim = simulation!(strike, graze, wound);
    let (troll, ghost, corpse) = (sim.spawn(Health(20)), sim.spawn(()), sim.spawn(()));
    sim.destroy(corpse);
    sim.tick().unwrap();

    let attacks = [(troll, 5), (troll, 5), (troll, 1), (ghost, 5), (corpse, 5), (corpse, 6), (corpse, 7)];
    sim.emit_all(attacks.map(|(target, power)| (Entity::GLOBAL, Attack(target, power))));
    sim.emit(ghost, Attack(troll, 5));
    let report = sim.tick().unwrap();
    let (attacks, hits, vetoes, commits) = (7, 2, 3, 1);
    assert_eq!(counts(&report), [attacks + hits, 2, 3, 1, attacks + vetoes + commits, 1, 1]);
    assert_eq!((report.tick, report.status, report.passes), (1, TickStatus::Committed, 1));
}

#[test]
fn an_idle_tick_counts_nothing_even_after_a_spike() {
    let mut sim = simulation!(strike, graze, wound);
    for _ in 0..50_000 {
        let troll = sim.spawn(Health(20));
        sim.emit(troll, Attack(troll, 2));
    }
    assert_eq!(sim.tick().unwrap().accepted, 100_000);
    assert_eq!(counts(&sim.tick().unwrap()), [0; 7]);
}

#[test]
fn only_a_commit_advances_the_tick_number() {
    let mut sim = simulation!(wound);
    let troll = sim.spawn(Health(0));
    assert_eq!((sim.tick().unwrap().tick, sim.tick_number()), (0, 1));
    sim.emit(troll, Damage(2));
    sim.tick().unwrap_err();
    assert_eq!(sim.tick_number(), 1);
    let retry = sim.tick().unwrap();
    assert_eq!((retry.tick, counts(&retry), sim.tick_number()), (1, [0; 7], 2));
}

#[test]
fn a_change_that_wakes_a_rule_is_no_fact() {
    #[fact(bag)]
    struct Heat;
    #[output]
    struct Warmth(u32);

    #[committer(on = Heat)]
    fn heat(warmth: &mut Warmth) {
        warmth.0 += 1;
    }

    #[reducer(on_change = Warmth)]
    fn melt(warmth: &Warmth) -> Option<Destroy> {
        (warmth.0 > 0).then_some(Destroy)
    }

    let mut sim = simulation!(heat, melt);
    let ice = sim.spawn(Warmth(0));
    assert_eq!(counts(&sim.tick().unwrap())[..5], [0, 0, 0, 0, 1]);
    sim.emit(ice, Heat);
    assert_eq!(counts(&sim.tick().unwrap())[..5], [2, 0, 0, 0, 2]);
}
