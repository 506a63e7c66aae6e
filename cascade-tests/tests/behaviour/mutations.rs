//! What the host is told after a commit.

use cascade::prelude::*;
use cascade_tests::{changes, simulation};

#[fact]
struct Damage(u32);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Health(u32);

#[output]
struct Name(&'static str);

#[committer]
fn wound(health: &Health, hit: &Damage) -> Result<Health, &'static str> {
    health.0.checked_sub(hit.0).map(Health).ok_or("overkill")
}

fn game() -> Simulation {
    simulation!(wound, Name)
}

#[test]
fn a_life_is_a_creation_a_change_and_a_removal() {
    let mut sim = game();
    let orc = sim.spawn(Health(10));
    assert_eq!((sim.get(orc), sim.mutations::<Health>().len()), (Some(&Health(10)), 0));
    sim.tick().unwrap();
    assert_eq!(changes(&sim), [(orc, None, Some(Health(10)))]);
    sim.emit(orc, Damage(3));
    sim.tick().unwrap();
    assert_eq!(changes(&sim), [(orc, Some(Health(10)), Some(Health(7)))]);
    sim.destroy(orc);
    sim.tick().unwrap();
    assert_eq!(changes(&sim), [(orc, Some(Health(7)), None)]);
}

#[test]
fn reading_consumes_nothing_and_the_next_commit_replaces_all() {
    let mut sim = game();
    sim.spawn(Health(10));
    sim.tick().unwrap();
    sim.spawn(Health(20));
    assert_eq!([sim.mutations::<Health>().count(), sim.mutations::<Health>().count()], [1, 1]);
    sim.tick().unwrap();
    sim.tick().unwrap();
    assert_eq!(changes::<Health>(&sim), []);
}

#[test]
fn a_spawn_and_a_change_are_one_creation() {
    let mut sim = game();
    let orc = sim.spawn(Health(10));
    sim.emit(orc, Damage(3));
    assert_eq!(sim.tick().unwrap().mutations, 1);
    assert_eq!(changes(&sim), [(orc, None, Some(Health(7)))]);
}

#[test]
fn a_spawn_and_a_destruction_are_nothing() {
    let mut sim = game();
    let orc = sim.spawn((Health(10), Name("orc")));
    sim.destroy(orc);
    assert_eq!(sim.tick().unwrap().mutations, 0);
    assert_eq!((sim.changed_outputs().count(), sim.is_alive(orc)), (0, false));
}

#[test]
fn a_spawn_and_a_removal_are_nothing() {
    #[committer]
    fn remove(_: &Damage) -> Commit<Health> {
        Commit::Remove
    }

    let mut sim = simulation!(remove);
    let orc = sim.spawn(Health(10));
    sim.emit(orc, Damage(0));
    assert_eq!(sim.tick().unwrap().mutations, 0);
    assert_eq!((sim.get::<Health>(orc), sim.is_alive(orc)), (None, true));
}

#[test]
fn a_removal_is_published_once_though_its_tick_is_retried() {
    let mut sim = game();
    let (orc, rat) = (sim.spawn(Health(10)), sim.spawn(Health(1)));
    sim.tick().unwrap();
    sim.destroy(orc);
    sim.destroy(orc);
    sim.emit(rat, Damage(2));
    sim.tick().unwrap_err();
    assert!(sim.is_alive(orc));
    sim.tick().unwrap();
    assert_eq!(changes(&sim), [(orc, Some(Health(10)), None)]);
    sim.destroy(orc);
    assert_eq!(sim.tick().unwrap().mutations, 0);
}

#[test]
fn a_host_spawn_is_published_once_though_its_tick_is_retried() {
    let mut sim = game();
    let rat = sim.spawn(Health(1));
    sim.emit(rat, Damage(2));
    sim.tick().unwrap_err();
    sim.tick().unwrap();
    assert_eq!(changes(&sim), [(rat, None, Some(Health(1)))]);
}

#[test]
fn a_removal_stays_readable_after_its_slot_is_reused() {
    let mut sim = game();
    let orc = sim.spawn(Health(10));
    sim.tick().unwrap();
    sim.destroy(orc);
    sim.tick().unwrap();
    assert_eq!(sim.spawn(Health(99)).slot(), orc.slot());
    assert_eq!(changes(&sim), [(orc, Some(Health(10)), None)]);
}

#[test]
fn a_consumer_learns_which_outputs_changed() {
    let mut sim = game();
    let orc = sim.spawn((Health(10), Name("orc")));
    assert_eq!(sim.tick().unwrap().mutations, 2);
    assert_eq!(sim.changed_outputs().count(), 2);
    sim.emit(orc, Damage(1));
    sim.tick().unwrap();
    assert!(sim.changed_outputs().eq(sim.output_id::<Health>()));
    assert_eq!(sim.output_id::<Health>().unwrap().to_string(), "Health");
}
