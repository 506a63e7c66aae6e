//! The shapes that a fact, an output or an event can have.

use std::{collections::BTreeMap, marker::PhantomData, sync::Arc};

use cascade::{Fact, Schema, prelude::*};
use cascade_tests::{changes, schema, simulation};

/// How many of `facts` are distinct to the engine.
fn distinct<F: Fact>(schema: Schema, facts: impl IntoIterator<Item = F>) -> u64 {
    let mut sim = Simulation::new(schema);
    sim.emit_all(facts.into_iter().map(|fact| (Entity::GLOBAL, fact)));
    sim.tick().unwrap().accepted
}

#[test]
fn a_unit_fact_is_there_or_not() {
    #[fact]
    struct Jump;

    assert_eq!(distinct(schema!(Jump), [Jump, Jump, Jump]), 1);
}

#[test]
fn every_field_of_a_struct_counts() {
    #[fact]
    struct Shot {
        kind: u8,
        range: u64,
        spread: f64,
    }

    let shots = [(1, 1, 1.0), (2, 1, 1.0), (1, 2, 1.0), (1, 1, 2.0), (1, 1, 1.0)];
    assert_eq!(distinct(schema!(Shot), shots.map(|(kind, range, spread)| Shot { kind, range, spread })), 4);
}

#[test]
fn an_enum_is_compared_by_variant_and_fields() {
    #[fact]
    enum Order {
        Halt,
        Walk(f32),
        Run(f32),
        Say { text: String },
    }

    let say = |text: &str| Order::Say { text: text.into() };
    let orders = [Order::Halt, Order::Walk(0.0), Order::Run(0.0), Order::Walk(-0.0), say("a"), say("b"), say("a")];
    assert_eq!(distinct(schema!(Order), orders), 5);
}

#[test]
fn heap_fields_are_compared_by_content() {
    #[fact]
    struct Route(Arc<str>, Vec<Option<(f32, f32)>>, BTreeMap<u8, f64>);

    let route = |name: &str, x, toll| Route(name.into(), vec![None, Some((x, f32::NAN))], [(1, toll)].into());
    let routes = [route("a", 1.0, 1.0), route("a", 1.0, 1.0), route("b", 1.0, 1.0), route("a", 2.0, 1.0)];
    assert_eq!(distinct(schema!(Route), routes.into_iter().chain([route("a", 1.0, 2.0)])), 4);
}

#[test]
fn a_field_may_derive_value_or_have_only_partial_eq() {
    #[derive(Clone, Debug, Value)]
    struct Point {
        x: f32,
    }

    #[derive(Clone, Debug, PartialEq)]
    struct Foreign(f32);

    #[fact]
    struct Aim(Point, #[value(partial_eq)] Foreign);

    let aims = [(f32::NAN, 1.0), (f32::NAN, 1.0), (f32::NAN, 2.0), (0.0, 2.0)];
    assert_eq!(distinct(schema!(Aim), aims.map(|(x, other)| Aim(Point { x }, Foreign(other)))), 3);
}

#[test]
fn a_field_under_cfg_counts_only_if_it_is_compiled() {
    #[fact]
    struct Step {
        #[cfg(not(test))]
        absent: NoSuchType,
        #[cfg(test)]
        present: u8,
    }

    #[fact]
    struct Hop(#[cfg(not(test))] NoSuchType, u8);

    assert_eq!(distinct(schema!(Step), [1, 2, 1].map(|present| Step { present })), 2);
    assert_eq!(distinct(schema!(Hop), [1, 2, 1].map(Hop)), 2);
}

#[test]
fn an_over_aligned_value_keeps_its_alignment() {
    #[fact]
    #[repr(align(64))]
    struct Wide(u8);

    #[output]
    #[repr(align(128))]
    struct Wider(u8);

    #[committer]
    fn keep(wide: &Wide) -> Wider {
        assert!(std::ptr::from_ref(wide).is_aligned());
        Wider(wide.0)
    }

    let mut sim = simulation!(keep);
    sim.emit(Entity::GLOBAL, Wide(7));
    sim.tick().unwrap();
    let wider = sim.get::<Wider>(Entity::GLOBAL).unwrap();
    assert_eq!((wider.0, std::ptr::from_ref(wider).is_aligned()), (7, true));
}

#[derive(Named, Clone, Debug, PartialEq)]
struct Fire;

#[derive(Named, Clone, Debug, PartialEq)]
struct Ice;

#[fact]
struct Damage<E = Fire>(u32, PhantomData<E>)
where
    E: Named + Send + Sync;

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Taken<E: Named + Send + Sync>(u32, PhantomData<E>);

#[test]
fn each_argument_of_a_generic_type_makes_another_type() {
    #[committer]
    fn burn(hit: &Damage) -> Taken<Fire> {
        Taken(hit.0, PhantomData)
    }

    #[committer]
    fn freeze(hit: &Damage<Ice>) -> Taken<Ice> {
        Taken(hit.0 * 2, PhantomData)
    }

    let mut sim = simulation!(burn, freeze);
    let troll = sim.spawn(());
    sim.emit(troll, Damage::<Fire>(5, PhantomData));
    sim.emit(troll, Damage::<Ice>(5, PhantomData));
    let report = sim.tick().unwrap();
    assert_eq!((report.accepted, report.duplicates), (2, 0));
    assert_eq!(changes(&sim), [(troll, None, Some(Taken::<Fire>(5, PhantomData)))]);
    assert_eq!(changes(&sim), [(troll, None, Some(Taken::<Ice>(10, PhantomData)))]);
}

#[test]
fn a_const_or_primitive_argument_makes_another_type() {
    #[fact]
    struct Stage<const N: usize>([u8; N]);

    #[event]
    struct Reading<T: Named + Clone + std::fmt::Debug + Send + Sync>(T);

    #[reducer(on = Stage<1>)]
    fn first(me: Entity, stage: &Stage<1>, out: Publish<Reading<u8>>) -> Stage<2> {
        out.publish(me, Reading(stage.0[0]));
        Stage([stage.0[0]; 2])
    }

    #[reducer(on = Stage<2>)]
    fn second(me: Entity, stage: &Stage<2>, out: Publish<Reading<u32>>) {
        out.publish(me, Reading(stage.0.iter().copied().map(u32::from).sum()));
    }

    let mut sim = simulation!(first, second);
    sim.emit(Entity::GLOBAL, Stage([200]));
    sim.tick().unwrap();
    assert!(sim.events::<Reading<u8>>().map(|(_, reading)| reading.0).eq([200]));
    assert!(sim.events::<Reading<u32>>().map(|(_, reading)| reading.0).eq([400]));
}
