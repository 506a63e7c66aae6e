//! Rules that wait for several facts: joins, batches and `unless`.

use cascade::prelude::*;
use cascade_tests::{Note, notes, simulation, subjects};

#[fact]
struct A(u32);

#[fact(set)]
struct B(u32);

#[fact]
struct C;

#[event]
struct Ran;

#[output]
struct Mass(u32);

/// Gives each of eight entities another subset of the facts, and tells for which subsets a rule ran.
fn subsets_that_run(mut sim: Simulation) -> Vec<&'static str> {
    let subsets = ["", "a", "b", "c", "ab", "ac", "bc", "abc"].map(|subset| (sim.spawn(()), subset));
    let with = |letter| subsets.iter().filter(move |(_, subset)| subset.contains(letter)).map(|&(entity, _)| entity);
    sim.emit_all(with('a').map(|entity| (entity, A(0))));
    sim.emit_all(with('b').map(|entity| (entity, B(0))));
    sim.emit_all(with('c').map(|entity| (entity, C)));
    sim.tick().unwrap();
    let mut ran = subjects::<Ran>(&sim);
    ran.sort();
    ran.iter().map(|entity| subsets.iter().find(|subset| subset.0 == *entity).unwrap().1).collect()
}

#[test]
fn a_join_needs_all_its_facts() {
    #[reduce_when(A, B)]
    fn rule(me: Entity, out: Publish<Ran>) {
        out.publish(me, Ran);
    }

    assert_eq!(subsets_that_run(simulation!(rule, C)), ["ab", "abc"]);
}

#[test]
fn any_needs_one_of_its_facts_and_runs_once_with_both() {
    #[reduce_when(any(A, B))]
    fn alone(me: Entity, out: Publish<Ran>) {
        out.publish(me, Ran);
    }

    #[reduce_when(C, any(A, B))]
    fn with_another(me: Entity, out: Publish<Ran>) {
        out.publish(me, Ran);
    }

    assert_eq!(subsets_that_run(simulation!(alone, C)), ["a", "b", "ab", "ac", "bc", "abc"]);
    assert_eq!(subsets_that_run(simulation!(with_another)), ["ac", "bc", "abc"]);
}

#[test]
fn unless_holds_back_every_kind_of_reducer() {
    #[reducer(on = A, unless = [B, C])]
    fn triggered(me: Entity, out: Publish<Ran>) {
        out.publish(me, Ran);
    }

    #[reduce_when(A, B, unless = C)]
    fn joined(me: Entity, out: Publish<Ran>) {
        out.publish(me, Ran);
    }

    #[reduce_batch_when(any(A, B), unless = C)]
    fn batched(batch: Batch<(Entity,)>, out: Publish<Ran>) {
        batch.for_each(|(entity,)| out.publish(entity, Ran));
    }

    #[reducer(each_tick, unless = [A, B])]
    fn ticking(me: Entity, out: Publish<Ran>) {
        out.publish(me, Ran);
    }

    assert_eq!(subsets_that_run(simulation!(triggered)), ["a"]);
    assert_eq!(subsets_that_run(simulation!(joined)), ["ab"]);
    assert_eq!(subsets_that_run(simulation!(batched)), ["a", "b", "ab"]);
    assert_eq!(subsets_that_run(simulation!(ticking, C)), ["", "c"]);
}

#[test]
fn a_join_runs_once_and_sees_facts_that_come_late() {
    #[reducer(on = C)]
    fn late() -> B {
        B(100)
    }

    #[reduce_when(A, B)]
    fn sum(me: Entity, a: &A, all: Facts<B>, out: Publish<Note>) {
        out.publish(me, Note((a.0 + all.iter().map(|b| b.0).sum::<u32>()).to_string()));
    }

    let mut sim = simulation!(sum, late);
    sim.emit(Entity::GLOBAL, A(1));
    sim.emit(Entity::GLOBAL, B(10));
    sim.emit(Entity::GLOBAL, C);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["111"]);
}

#[test]
fn facts_of_different_ticks_do_not_join() {
    #[reduce_when(A, B)]
    fn rule() {}

    let mut sim = simulation!(rule);
    sim.emit(Entity::GLOBAL, A(0));
    sim.tick().unwrap();
    sim.emit(Entity::GLOBAL, B(0));
    assert_eq!(sim.tick().unwrap().calls, 0);
}

#[reduce_batch_when(A, B)]
fn weigh(batch: Batch<(Entity, &A, Facts<B>, &Mass)>, out: Publish<Note>) {
    let (len, total) = (batch.len(), batch.clone().map(|(.., mass)| mass.0).sum::<u32>());
    for (entity, a, all, mass) in batch {
        out.publish(entity, Note(format!("A({}), {} B, {} of {total} in {len}", a.0, all.len(), mass.0)));
    }
}

#[test]
fn a_batch_is_one_call_over_the_entities_that_have_everything() {
    let mut sim = simulation!(weigh);
    let [light, heavy, unjoined] = [1, 3, 50].map(|mass| sim.spawn(Mass(mass)));
    let massless = sim.spawn(());
    sim.emit_all([(light, A(1)), (heavy, A(2)), (unjoined, A(3)), (massless, A(4))]);
    sim.emit_all([(heavy, B(1)), (heavy, B(2)), (massless, B(1)), (light, B(1))]);
    assert_eq!(sim.tick().unwrap().calls, 1);
    assert_eq!(notes(&sim), ["A(2), 2 B, 3 of 4 in 2", "A(1), 1 B, 1 of 4 in 2"]);
}

#[test]
fn a_batch_of_nobody_is_not_called() {
    let mut sim = simulation!(weigh);
    let (a, b) = (sim.spawn(Mass(1)), sim.spawn(Mass(1)));
    sim.emit(a, A(0));
    sim.emit(b, B(0));
    assert_eq!(sim.tick().unwrap().calls, 0);
}

#[test]
fn a_large_batch_is_still_one_call() {
    let mut sim = simulation!(weigh);
    for _ in 0..5_000 {
        let entity = sim.spawn(Mass(1));
        sim.emit(entity, A(0));
        sim.emit(entity, B(0));
    }
    assert_eq!(sim.tick().unwrap().calls, 1);
    assert_eq!(notes(&sim), ["A(0), 1 B, 1 of 5000 in 5000"; 5_000]);
}
