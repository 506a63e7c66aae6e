//! Facts are a set for each entity and type, unless they are a bag.

use std::hash::{Hash, Hasher};

use cascade::prelude::*;
use cascade_tests::{Note, blamed, changes, notes, simulation};

#[fact]
struct Attack(Entity);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Health(u32);

/// The victim's health and the tick's duplicates, after two attackers hit it for 5 each.
fn after_two_attacks(mut sim: Simulation) -> (u32, u64) {
    let victim = sim.spawn(Health(20));
    for _ in 0..2 {
        let attacker = sim.spawn(());
        sim.emit(attacker, Attack(victim));
    }
    let duplicates = sim.tick().unwrap().duplicates;
    (sim.get::<Health>(victim).unwrap().0, duplicates)
}

#[test]
fn equal_facts_collapse_and_are_counted() {
    #[fact(set)]
    struct Damage(u32);

    #[reducer(on = Attack)]
    fn strike(attack: &Attack, out: Emit<Damage>) {
        out.emit(attack.0, Damage(5));
    }

    #[committer]
    fn wound(health: &Health, hits: Facts<Damage>) -> Health {
        Health(health.0 - hits.iter().map(|hit| hit.0).sum::<u32>())
    }

    assert_eq!(after_two_attacks(simulation!(strike, wound)), (15, 1));
}

#[test]
fn facts_that_carry_their_source_stay_apart() {
    #[fact(set)]
    struct Damage(u32, Entity);

    #[reducer(on = Attack)]
    fn strike(me: Entity, attack: &Attack, out: Emit<Damage>) {
        out.emit(attack.0, Damage(5, me));
    }

    #[committer]
    fn wound(health: &Health, hits: Facts<Damage>) -> Health {
        Health(health.0 - hits.iter().map(|hit| hit.0).sum::<u32>())
    }

    assert_eq!(after_two_attacks(simulation!(strike, wound)), (10, 0));
}

#[test]
fn a_bag_keeps_equal_copies() {
    #[fact(bag)]
    struct Damage(u32);

    #[reducer(on = Attack)]
    fn strike(attack: &Attack, out: Emit<Damage>) {
        out.emit(attack.0, Damage(5));
    }

    #[committer]
    fn wound(health: &Health, hits: Facts<Damage>) -> Health {
        Health(health.0 - hits.iter().map(|hit| hit.0).sum::<u32>())
    }

    assert_eq!(after_two_attacks(simulation!(strike, wound)), (10, 0));
}

#[test]
fn of_duplicates_the_newest_stays() {
    #[fact(set)]
    #[derive(Debug)]
    enum Door {
        Open,
        Close,
    }

    #[reduce_when(Door)]
    fn watch(me: Entity, moves: Facts<Door>, out: Publish<Note>) {
        out.publish(me, Note(format!("{moves:?}")));
    }

    let mut sim = simulation!(watch);
    let door = sim.spawn(());
    sim.emit_all([Door::Open, Door::Close, Door::Open].map(|fact| (door, fact)));
    let report = sim.tick().unwrap();
    assert_eq!((report.accepted, report.duplicates), (2, 1));
    assert_eq!(notes(&sim), ["[Close, Open]"]);
}

#[fact]
struct Push(f32);

#[test]
fn equal_facts_on_two_entities_are_no_duplicates() {
    let mut sim = simulation!(Push);
    let (a, b) = (sim.spawn(()), sim.spawn(()));
    sim.emit_all([(a, Push(1.0)), (b, Push(1.0))]);
    assert_eq!(sim.tick().unwrap().accepted, 2);
}

#[test]
fn a_fact_lives_for_one_tick() {
    let mut sim = simulation!(Push);
    for _ in 0..2 {
        sim.emit(Entity::GLOBAL, Push(1.0));
        let report = sim.tick().unwrap();
        assert_eq!((report.accepted, report.duplicates), (1, 0));
    }
    assert_eq!(sim.tick().unwrap().accepted, 0);
}

#[test]
fn every_nan_is_one_fact_and_so_are_both_zeros() {
    // A few facts on an entity are compared, and many are hashed.
    for others in [0, 500] {
        let mut sim = simulation!(Push);
        let values = [f32::NAN, 0.0].into_iter().chain((1..=others).map(|n| n as f32)).chain([-f32::NAN, -0.0]);
        sim.emit_all(values.map(|value| (Entity::GLOBAL, Push(value))));
        let report = sim.tick().unwrap();
        assert_eq!((report.accepted, report.duplicates), (others + 2, 2));
    }
}

#[test]
fn an_output_does_not_change_from_nan_to_nan_or_between_zeros() {
    #[output]
    #[derive(Clone, Debug, PartialEq)]
    struct Speed(f32);

    #[committer]
    fn set(push: &Push) -> Speed {
        Speed(push.0)
    }

    let mut sim = simulation!(set);
    let [lost, still, moving] = [f32::NAN, 0.0, 1.0].map(|speed| sim.spawn(Speed(speed)));
    sim.tick().unwrap();
    sim.emit_all([(lost, Push(-f32::NAN)), (still, Push(-0.0)), (moving, Push(2.0))]);
    sim.tick().unwrap();
    assert_eq!(changes(&sim), [(moving, Some(Speed(1.0)), Some(Speed(2.0)))]);
    assert!(sim.get::<Speed>(still).unwrap().0.is_sign_positive(), "an equal value is not written");
}

/// Hashing 0 panics. A tick catches that where it compares facts, so it may hash nothing new elsewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Touchy(u32);

impl Hash for Touchy {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        assert_ne!(self.0, 0);
        self.0.hash(hasher);
    }
}

#[fact]
struct Poke(Touchy);

fn poke(sim: &mut Simulation, numbers: impl IntoIterator<Item = u32>) {
    sim.emit_all(numbers.into_iter().map(|number| (Entity::GLOBAL, Poke(Touchy(number)))));
}

#[test]
fn a_commit_after_a_spike_hashes_no_new_fact() {
    let mut sim = simulation!(Poke);
    poke(&mut sim, 1..10_000);
    sim.tick().unwrap();
    poke(&mut sim, [0, 1, 1]);
    assert_eq!(sim.tick().unwrap().accepted, 2);
}

#[test]
fn blame_hashes_no_new_fact() {
    #[reducer(on = Poke)]
    fn snap() {
        panic!("poked");
    }

    let mut sim = simulation!(snap);
    poke(&mut sim, [0, 0]);
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Poke(Touchy(0))"; 2]);
}
