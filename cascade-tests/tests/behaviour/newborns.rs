//! A rule whose subject was spawned in this step sees the bundle.

use cascade::prelude::*;
use cascade_tests::{Note, changes, notes, simulation};

#[fact]
struct Summon(i32);
#[fact(bag)]
struct Damage(i32);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Health(i32);

#[reducer(on = Summon)]
fn summon(summon: &Summon, units: Spawn<(Health,)>, damage: Emit<Damage>) {
    units.spawn((Health(9),));
    damage.emit(units.spawn((Health(5),)), Damage(summon.0));
}

#[reducer(on = Damage)]
fn look(me: Entity, health: &Health, damage: &Damage, state: State, out: Publish<Note>) {
    assert!(damage.0 > 0);
    let found = state.query::<&Health>().into_iter().count();
    out.publish(me, Note(format!("{} {found} {}", health.0, state.has::<Health>(me))));
}

#[committer]
fn wound(health: &Health, hits: Facts<Damage>) -> Health {
    Health(health.0 - hits.iter().map(|hit| hit.0).sum::<i32>())
}

#[committer(on = Damage)]
fn wound_each(health: &mut Health, hit: &Damage) {
    health.0 -= hit.0;
}

fn born(sim: &Simulation) -> Vec<(Option<Health>, Option<Health>)> {
    changes(sim).into_iter().map(|(_, previous, next)| (previous, next)).collect()
}

#[test]
fn damage_to_a_newborn_counts_while_queries_do_not_find_it_yet() {
    for mut sim in [simulation!(summon, look, wound), simulation!(summon, look, wound_each)] {
        sim.emit(Entity::GLOBAL, Summon(2));
        assert_eq!(sim.tick().unwrap().skipped, 0);
        assert_eq!(born(&sim), [(None, Some(Health(9))), (None, Some(Health(3)))]);
        assert_eq!(notes(&sim), ["5 0 false"]);
    }
}

#[test]
fn a_failed_tick_leaves_nothing_in_a_newborns_slot() {
    let mut sim = simulation!(summon, look, wound);
    sim.emit(Entity::GLOBAL, Summon(0));
    sim.tick().unwrap_err();
    let bare = sim.spawn(());
    sim.tick().unwrap();
    assert_eq!((sim.get::<Health>(bare), born(&sim)), (None, Vec::new()));
}
