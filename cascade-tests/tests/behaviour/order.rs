//! Results follow from the order of the inputs, never from the order of the rules.

use cascade::{feature_of, prelude::*};
use cascade_tests::{Note, changes, in_every_order, notes, permutations, simulation};

#[fact(set)]
struct Damage(i32);

#[fact(set)]
struct Heal(i32);

#[fact]
struct Attack;

#[fact]
struct Drink;

#[fact]
struct Blocked;

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Health(i32);

#[cascade::feature]
mod health {
    use super::*;

    #[committer]
    fn sum_then_clamp(health: &Health, hits: Facts<Damage>, heals: Facts<Heal>) -> Health {
        let change = heals.iter().map(|heal| heal.0).sum::<i32>() - hits.iter().map(|hit| hit.0).sum::<i32>();
        Health((health.0 + change).clamp(0, 10))
    }
}

#[cascade::feature]
mod weapons {
    use super::*;

    #[reducer(on = Attack, unless = Blocked)]
    fn hit() -> Damage {
        Damage(8)
    }
}

#[cascade::feature]
mod potions {
    use super::*;

    #[reducer(on = Drink)]
    fn restore() -> Heal {
        Heal(5)
    }
}

#[test]
fn damage_and_healing_give_one_result_in_every_order() {
    let inputs: [fn(&mut Simulation, Entity); 2] = [|sim, on| sim.emit(on, Attack), |sim, on| sim.emit(on, Drink)];
    for schema in in_every_order(&[feature_of!(health), feature_of!(weapons), feature_of!(potions)]) {
        for inputs in permutations(&inputs) {
            let mut sim = Simulation::new(&schema);
            let hero = sim.spawn(Health(10));
            sim.tick().unwrap();
            inputs.iter().for_each(|emit| emit(&mut sim, hero));
            assert_eq!(sim.tick().unwrap().mutations, 1);
            assert_eq!(changes(&sim), [(hero, Some(Health(10)), Some(Health(7)))]);
        }
    }
}

#[fact]
struct Noticed;

#[fact]
struct ShieldRaised;

#[output]
struct Shield;

#[cascade::feature]
mod senses {
    use super::*;

    #[reducer(on = Attack)]
    fn notice() -> Noticed {
        Noticed
    }
}

#[cascade::feature]
mod shields {
    use super::*;

    #[reducer(on = Noticed)]
    fn raise(_: &Shield) -> ShieldRaised {
        ShieldRaised
    }

    #[reducer(on = ShieldRaised)]
    fn block() -> Blocked {
        Blocked
    }
}

#[test]
fn unless_waits_for_a_fact_that_is_three_steps_away() {
    let features = [feature_of!(health), feature_of!(weapons), feature_of!(senses), feature_of!(shields)];
    for schema in in_every_order(&features) {
        let mut sim = Simulation::new(schema);
        let (knight, peasant) = (sim.spawn((Health(10), Shield)), sim.spawn(Health(10)));
        sim.emit_all([(knight, Attack), (peasant, Attack)]);
        sim.tick().unwrap();
        assert_eq!((sim.get(knight), sim.get(peasant)), (Some(&Health(10)), Some(&Health(2))));
    }
}

#[test]
fn the_schedule_is_the_same_in_every_order_of_registration() {
    let features = [feature_of!(health), feature_of!(weapons), feature_of!(senses), feature_of!(potions)];
    let schedules: Vec<Vec<_>> = in_every_order(&features).map(|schema| schema.rules().collect()).collect();
    assert_eq!(schedules.len(), 24);
    assert!(schedules.iter().all(|schedule| *schedule == schedules[0]));
}

#[fact(set)]
#[derive(Debug)]
struct Say(u32);

#[fact]
struct Whisper(u32);

#[reducer(on = Whisper)]
fn repeat(whisper: &Whisper) -> Say {
    Say(whisper.0)
}

#[reduce_when(Say)]
fn listen(me: Entity, said: Facts<Say>, out: Publish<Note>) {
    out.publish(me, Note(format!("{said:?}, last {}", said.latest().unwrap().0)));
}

#[test]
fn facts_are_seen_in_the_order_of_their_inputs_however_long_the_way() {
    let mut sim = simulation!(repeat, listen);
    let ear = sim.spawn(());
    sim.emit(ear, Whisper(1));
    sim.emit(ear, Say(2));
    sim.emit(ear, Whisper(3));
    sim.emit(ear, Say(4));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["[Say(1), Say(2), Say(3), Say(4)], last 4"]);
}

#[test]
fn facts_of_one_root_go_by_depth_then_path_then_emission() {
    #[reducer(on = Attack)]
    fn b_second() -> [Say; 2] {
        [Say(3), Say(2)]
    }

    #[reducer(on = Attack)]
    fn a_first() -> (Whisper, Say) {
        (Whisper(1), Say(4))
    }

    let mut sim = simulation!(repeat, b_second, a_first, listen);
    sim.emit(Entity::GLOBAL, Attack);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["[Say(4), Say(3), Say(2), Say(1)], last 1"]);
}

#[test]
fn each_tick_calls_come_before_reactions_and_those_before_inputs() {
    #[reducer(each_tick)]
    fn hum(_: &Health) -> Whisper {
        Whisper(1)
    }

    #[reducer(on = Mutation<Health>)]
    fn react() -> Say {
        Say(2)
    }

    let mut sim = simulation!(hum, react, repeat, listen);
    let ear = sim.spawn(Health(1));
    sim.tick().unwrap();
    sim.emit(ear, Say(3));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["[Say(1), Say(2), Say(3)], last 3"]);
}

#[test]
fn what_a_join_emits_is_as_new_as_its_newest_fact() {
    #[reduce_when(Attack, Drink)]
    fn both() -> Say {
        Say(0)
    }

    let mut sim = simulation!(both, listen);
    let ear = sim.spawn(());
    sim.emit(ear, Attack);
    sim.emit(ear, Say(1));
    sim.emit(ear, Drink);
    sim.emit(ear, Say(2));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["[Say(1), Say(0), Say(2)], last 2"]);
}

#[test]
fn order_keys_interleave_facts_of_two_types() {
    #[committer]
    fn clamp_each(health: &Health, hits: Facts<Damage>, heals: Facts<Heal>) -> Health {
        let hits = hits.ordered().map(|(order, hit)| (order, -hit.0));
        let mut steps: Vec<_> = hits.chain(heals.ordered().map(|(order, heal)| (order, heal.0))).collect();
        steps.sort();
        Health(steps.iter().fold(health.0, |health, (_, step)| (health + step).clamp(0, 10)))
    }

    let mut sim = simulation!(clamp_each);
    let (early, late) = (sim.spawn(Health(10)), sim.spawn(Health(10)));
    sim.emit(early, Heal(5));
    sim.emit_all([(early, Damage(8)), (late, Damage(8))]);
    sim.emit(late, Heal(5));
    sim.tick().unwrap();
    assert_eq!((sim.get(early), sim.get(late)), (Some(&Health(2)), Some(&Health(7))));
}

#[test]
fn events_come_oldest_root_first_and_equal_ones_stay() {
    #[reducer(on = Say)]
    fn echo(me: Entity, said: &Say, out: Publish<Note>) {
        out.publish(me, Note(said.0.to_string()));
    }

    #[reducer(on = Whisper)]
    fn hush(me: Entity, out: Publish<Note>) {
        out.publish(me, Note("hush".into()));
    }

    let mut sim = simulation!(repeat, echo, hush);
    sim.emit(Entity::GLOBAL, Whisper(1));
    sim.emit(Entity::GLOBAL, Say(2));
    sim.emit(Entity::GLOBAL, Whisper(3));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["hush", "1", "2", "hush", "3"]);
    sim.tick().unwrap();
    assert!(notes(&sim).is_empty());
}
