//! Rules that need no fact: `each_tick` and `also_when_missing`.

use cascade::{Relevance, prelude::*};
use cascade_tests::{simulation, subjects};

#[output]
struct Engine;

#[output]
#[derive(Debug, PartialEq)]
struct Fuel(u32);

#[fact]
struct Refuel(u32);

#[event]
struct Ran;

#[reducer(each_tick)]
fn run(me: Entity, _: &Engine, _: &Fuel, out: Publish<Ran>) {
    out.publish(me, Ran);
}

#[committer(also_when_missing = Refuel)]
fn leak(fuel: Option<&Fuel>, refuel: Option<&Refuel>) -> Commit<Fuel> {
    let left = refuel.map(|refuel| refuel.0).or_else(|| fuel?.0.checked_sub(1));
    left.map_or(Commit::Remove, |left| Commit::Set(Fuel(left)))
}

fn who_runs(sim: &mut Simulation) -> Vec<Entity> {
    sim.tick().unwrap();
    subjects::<Ran>(sim)
}

#[test]
fn the_signature_is_the_filter_and_calls_go_by_slot() {
    let mut sim = simulation!(run);
    let [gone, _, _] = [sim.spawn(()), sim.spawn(Engine), sim.spawn(Fuel(1))];
    let car = sim.spawn((Engine, Fuel(1)));
    sim.destroy(gone);
    assert_eq!(who_runs(&mut sim), [car]);
    let bus = sim.spawn((Engine, Fuel(1)));
    assert_eq!(who_runs(&mut sim), [bus, car]);
}

#[test]
fn without_an_output_it_runs_for_all_but_the_global_entity() {
    #[reducer(each_tick)]
    fn everyone(me: Entity, _: Option<&Fuel>, out: Publish<Ran>) {
        out.publish(me, Ran);
    }

    let mut sim = simulation!(everyone);
    let [bare, fuelled] = [sim.spawn(()), sim.spawn(Fuel(1))];
    assert_eq!(who_runs(&mut sim), [bare, fuelled]);
}

#[test]
fn calls_follow_an_output_as_it_comes_and_goes() {
    let mut sim = simulation!(run, leak);
    let car = sim.spawn(Engine);
    sim.emit(car, Refuel(1));
    assert_eq!([(); 4].map(|()| who_runs(&mut sim).len()), [0, 1, 1, 0]);
}

#[test]
fn every_spreads_the_calls_evenly() {
    #[reducer(each_tick, every = 3)]
    fn think(me: Entity, _: &Engine, out: Publish<Ran>) {
        out.publish(me, Ran);
    }

    let mut sim = simulation!(think);
    let cars: Vec<_> = (0..300).map(|_| sim.spawn(Engine)).collect();
    for tick in 0..6 {
        let due: Vec<_> = cars.iter().copied().filter(|car| car.slot() % 3 == tick % 3).collect();
        assert_eq!((due.len(), who_runs(&mut sim)), (100, due));
    }
}

#[test]
fn a_dormant_entity_is_skipped_until_it_wakes_but_still_gets_facts() {
    let mut sim = simulation!(run, leak);
    let [near, far] = [(); 2].map(|()| sim.spawn((Engine, Fuel(5))));
    sim.set_relevance(far, Relevance::Dormant);
    assert_eq!(who_runs(&mut sim), [near]);
    assert_eq!((sim.get(near), sim.get(far)), (Some(&Fuel(4)), Some(&Fuel(5))));
    sim.emit(far, Refuel(9));
    assert_eq!(who_runs(&mut sim), [near]);
    sim.set_relevance(far, Relevance::Visible(0));
    assert_eq!(who_runs(&mut sim), [near, far]);
    assert_eq!(sim.get(far), Some(&Fuel(8)));
}

#[test]
fn an_output_gained_while_dormant_wakes_nothing() {
    let mut sim = simulation!(run, leak);
    let car = sim.spawn(Engine);
    sim.set_relevance(car, Relevance::Dormant);
    sim.emit(car, Refuel(5));
    sim.tick().unwrap();
    assert_eq!(sim.tick().unwrap().calls, 0);
}

#[test]
fn a_new_entity_does_not_inherit_its_slots_dormancy() {
    let mut sim = simulation!(run);
    let old = sim.spawn((Engine, Fuel(1)));
    sim.set_relevance(old, Relevance::Dormant);
    sim.destroy(old);
    sim.tick().unwrap();
    let new = sim.spawn((Engine, Fuel(1)));
    sim.set_relevance(old, Relevance::Dormant);
    assert_eq!((sim.relevance(old), sim.relevance(new)), (None, Some(Relevance::default())));
    assert_eq!(who_runs(&mut sim), [new]);
}

#[test]
fn also_when_missing_runs_once_for_each_holder_or_receiver() {
    let mut sim = simulation!(leak);
    let [idle, served, empty, doomed] = [5, 5, 0, 5].map(|fuel| sim.spawn(Fuel(fuel)));
    let [newcomer, bystander] = [sim.spawn(()), sim.spawn(())];
    sim.emit_all([(served, Refuel(9)), (newcomer, Refuel(2))]);
    sim.destroy(doomed);
    assert_eq!(sim.tick().unwrap().calls, 4);
    let fuel = [idle, served, empty, newcomer, bystander].map(|entity| sim.get::<Fuel>(entity).map(|fuel| fuel.0));
    assert_eq!(fuel, [Some(4), Some(9), None, Some(2), None]);
}
