//! Spawning and destroying.

use cascade::prelude::*;
use cascade_tests::{Note, changes, notes, simulation, subjects};

#[fact]
struct Earn(u32);

#[fact]
struct Kill(Entity);

#[fact]
struct Summon;

#[event]
struct Born;

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Gold(u32);

#[committer]
fn bank(earned: &Earn) -> Gold {
    Gold(earned.0)
}

#[reducer(on = Kill)]
fn kill(kill: &Kill, out: Emit<Destroy>) {
    out.emit(kill.0, Destroy);
}

#[test]
fn a_handle_is_dead_for_ever_though_its_slot_is_reused() {
    let mut sim = simulation!(bank, kill);
    let old = sim.spawn(Gold(1));
    sim.destroy(old);
    assert!(sim.is_alive(old), "until the commit");
    sim.tick().unwrap();
    let new = sim.spawn(());
    assert_eq!((new.slot(), new == old, sim.get::<Gold>(new)), (old.slot(), false, None));

    sim.emit(old, Earn(5));
    sim.emit(new, Earn(6));
    sim.emit(new, Kill(old));
    sim.destroy(old);
    assert_eq!(sim.tick().unwrap().rejected, 3);
    assert_eq!((sim.is_alive(old), sim.get::<Gold>(old)), (false, None));
    assert_eq!(sim.get(new), Some(&Gold(6)));
}

#[test]
fn a_handle_survives_as_a_number_and_a_made_up_one_is_dead() {
    let mut sim = simulation!(bank);
    let hero = sim.spawn(());
    assert_eq!(Entity::from_bits(hero.to_bits()), Some(hero));
    for bits in [1_000_000, u32::MAX.into(), hero.to_bits() + (1 << 32)] {
        sim.emit(Entity::from_bits(bits).unwrap(), Earn(1));
    }
    let report = sim.tick().unwrap();
    assert_eq!((report.rejected, report.mutations), (3, 0));
}

#[test]
fn the_hosts_destroy_rejects_the_entitys_other_inputs() {
    let mut sim = simulation!(bank, kill);
    let (assassin, victim) = (sim.spawn(()), sim.spawn(()));
    sim.emit(assassin, Kill(victim));
    sim.destroy(assassin);
    sim.emit(assassin, Earn(1));
    let report = sim.tick().unwrap();
    assert_eq!((report.accepted, report.rejected, sim.is_alive(victim)), (1, 2, true));
}

#[test]
fn rules_see_a_doomed_entity_but_its_committers_do_not_run() {
    #[reducer(on = Destroy)]
    fn last_words(me: Entity, gold: &Gold, state: State, out: Publish<Note>) {
        out.publish(me, Note(format!("alive: {}, {gold:?}", state.is_alive(me))));
    }

    #[reducer(on = Earn, unless = Destroy)]
    fn cheer(me: Entity, out: Publish<Note>) {
        out.publish(me, Note("cheer".into()));
    }

    let mut sim = simulation!(bank, kill, last_words, cheer);
    let victim = sim.spawn(Gold(3));
    sim.tick().unwrap();
    sim.emit(victim, Earn(9));
    sim.emit(Entity::GLOBAL, Kill(victim));
    assert_eq!(sim.tick().unwrap().calls, 2);
    assert_eq!(notes(&sim), ["alive: true, Gold(3)"]);
    assert_eq!(changes(&sim), [(victim, Some(Gold(3)), None)]);
}

#[test]
fn two_entities_can_kill_each_other() {
    let mut sim = simulation!(kill);
    let (a, b) = (sim.spawn(()), sim.spawn(()));
    sim.emit_all([(a, Kill(b)), (b, Kill(a))]);
    sim.tick().unwrap();
    assert_eq!(sim.state().entity_count(), 0);
}

#[test]
fn destruction_spreads_within_one_tick() {
    #[output]
    struct Owns(Entity);

    #[reducer(on = Destroy)]
    fn take_along(owns: &Owns, out: Emit<Destroy>) {
        out.emit(owns.0, Destroy);
    }

    let mut sim = simulation!(take_along);
    let leaf = sim.spawn(());
    let root = (0..50).fold(leaf, |owned, _| sim.spawn(Owns(owned)));
    sim.destroy(root);
    sim.tick().unwrap();
    assert_eq!(sim.state().entity_count(), 0);
}

#[test]
fn the_global_entity_cannot_be_destroyed() {
    let mut sim = simulation!(bank, kill);
    sim.destroy(Entity::GLOBAL);
    sim.emit(Entity::GLOBAL, Kill(Entity::GLOBAL));
    sim.emit(Entity::GLOBAL, Earn(1));
    assert_eq!(sim.tick().unwrap().rejected, 2);
    assert_eq!(sim.get(Entity::GLOBAL), Some(&Gold(1)));
}

#[test]
fn a_spawned_entity_gets_facts_at_once_and_is_alive_from_the_next_step() {
    #[fact]
    struct Greet;

    #[reducer(on = Summon)]
    fn summon(spawn: Spawn<(Gold,)>, out: Emit<Greet>) {
        out.emit(spawn.spawn((Gold(1),)), Greet);
    }

    #[reducer(on = Greet)]
    fn answer(me: Entity, gold: Option<&Gold>, state: State, out: Publish<Note>) {
        out.publish(me, Note(format!("alive: {}, {gold:?}", state.is_alive(me))));
    }

    let mut sim = simulation!(summon, answer);
    sim.emit(Entity::GLOBAL, Summon);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["alive: false, Some(Gold(1))"]);
    assert_eq!(changes(&sim), [(subjects::<Note>(&sim)[0], None, Some(Gold(1)))]);
}

#[test]
fn a_committer_replaces_the_value_in_the_bundle() {
    #[reducer(on = Summon)]
    fn summon(spawn: Spawn<Gold>, out: Emit<Earn>, born: Publish<Born>) {
        let imp = spawn.spawn(Gold(1));
        out.emit(imp, Earn(2));
        born.publish(imp, Born);
    }

    let mut sim = simulation!(summon, bank);
    sim.emit(Entity::GLOBAL, Summon);
    sim.tick().unwrap();
    assert_eq!(changes(&sim), [(subjects::<Born>(&sim)[0], None, Some(Gold(2)))]);
}

#[test]
fn an_entity_that_is_spawned_and_destroyed_by_rules_leaves_no_mutation() {
    #[reducer(on = Summon)]
    fn summon(spawn: Spawn<Gold>, born: Publish<Born>) -> Kill {
        let imp = spawn.spawn(Gold(1));
        born.publish(imp, Born);
        Kill(imp)
    }

    let mut sim = simulation!(summon, kill);
    sim.emit(Entity::GLOBAL, Summon);
    assert_eq!(sim.tick().unwrap().mutations, 0);
    let imp = subjects::<Born>(&sim)[0];
    assert_ne!(sim.spawn(()), imp);
    assert!(!sim.is_alive(imp));
}

#[test]
fn one_fact_is_the_same_work_in_a_small_world_and_a_huge_one() {
    for size in [1_000, 1_000_000] {
        let mut sim = simulation!(bank, kill);
        let hero = sim.spawn(Gold(0));
        (1..size).for_each(|_| _ = sim.spawn(Gold(0)));
        sim.tick().unwrap();
        sim.emit(hero, Earn(1));
        let report = sim.tick().unwrap();
        assert_eq!((report.accepted, report.calls, report.skipped, report.mutations), (1, 1, 0, 1));
    }
}

#[test]
fn the_host_learns_whom_the_last_tick_destroyed() {
    let mut sim = simulation!(bank, kill);
    let (bare, rich, killer) = (sim.spawn(()), sim.spawn(Gold(1)), sim.spawn(()));
    let snapshot = sim.snapshot().unwrap();
    sim.destroy(bare);
    sim.emit_all([bare, rich].map(|victim| (killer, Kill(victim))));
    assert_eq!(sim.destroyed(), []);
    sim.tick().unwrap();
    assert_eq!(sim.destroyed(), [bare, rich]);

    sim.destroy(bare);
    sim.destroy(killer);
    sim.tick().unwrap();
    assert_eq!(sim.destroyed(), [killer]);
    sim.restore(&snapshot).unwrap();
    assert_eq!(sim.destroyed(), []);
}
