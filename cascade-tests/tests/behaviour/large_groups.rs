//! Each of an entity's facts is compared and sorted about once, however many calls and passes take it.

use std::{cell::Cell, hash::Hasher};

use cascade::{Cause, TickOptions, TickStatus, ValueHasher, prelude::*};
use cascade_tests::{blamed, simulation};

const COUNT: u32 = 1_000;

thread_local! {
    static COMPARISONS: Cell<u32> = const { Cell::new(0) };
}

#[derive(Clone, Debug)]
struct Worth(u32);

impl Value for Worth {
    fn same(&self, other: &Self) -> bool {
        COMPARISONS.set(COMPARISONS.get() + 1);
        self.0 == other.0
    }

    fn hash_value(&self, hasher: &mut ValueHasher) {
        hasher.write_u32(self.0);
    }
}

#[fact(bag)]
struct Coin(Worth);

#[fact(bag)]
struct Glance;

#[reducer(on = Glance)]
fn glance(_: &Coin) {}

#[test]
fn many_calls_on_a_large_bag_even_one_at_a_time() {
    let mut sim = simulation!(glance);
    for _ in 0..COUNT {
        sim.emit(Entity::GLOBAL, Coin(Worth(1)));
        sim.emit(Entity::GLOBAL, Glance);
    }
    while sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().status == TickStatus::Suspended {}
    assert!((COUNT - 1..2 * COUNT).contains(&COMPARISONS.get()), "{}", COMPARISONS.get());
}

#[test]
fn a_conflict_in_a_large_bag_is_found_in_each_tick_that_has_one() {
    let mut sim = simulation!(glance);
    for odd_one in [None, Some(20), None] {
        (0..40).for_each(|number| sim.emit(Entity::GLOBAL, Coin(Worth(u32::from(Some(number) == odd_one)))));
        (0..3).for_each(|_| sim.emit(Entity::GLOBAL, Glance));
        if odd_one.is_some() {
            let error = sim.tick().unwrap_err();
            assert!(matches!(error.cause(), Cause::Conflict { .. }) && !blamed(&error).is_empty(), "{error}");
        }
        sim.tick().unwrap();
    }
}

#[test]
fn a_bag_that_grows_with_each_pass_gives_that_of_the_newest() {
    #[reduce_when(Coin, each_pass)]
    fn next_pass(coin: &Coin) -> Option<[Coin; 2]> {
        (coin.0.0 < COUNT).then(|| [(); _].map(|()| Coin(Worth(coin.0.0 + 1))))
    }

    let mut sim = simulation!(next_pass, again = [Coin]);
    sim.emit(Entity::GLOBAL, Coin(Worth(0)));
    assert_eq!(sim.tick().unwrap().accepted, u64::from(2 * COUNT + 1));
    assert!(COMPARISONS.get() < 2 * COUNT, "{}", COMPARISONS.get());
}

#[test]
fn a_pass_sorts_only_its_own_facts_among_those_of_other_roots() {
    const ROOTS: u32 = 8;
    const PASSES: u32 = 1_000;

    /// Its root, and its pass.
    #[fact(set)]
    struct Spark(u32, u32);
    #[fact(set)]
    struct Glow;

    #[reduce_when(Spark, each_pass)]
    fn glow(sparks: Facts<Spark>) -> Glow {
        if sparks.len() as u32 == ROOTS * PASSES {
            assert!(sparks.iter().is_sorted_by_key(|spark| (spark.0, spark.1)));
            assert_eq!(sparks.latest().map(|spark| (spark.0, spark.1)), Some((ROOTS - 1, PASSES - 1)));
        }
        Glow
    }

    #[reducer(on = Spark)]
    fn spread(spark: &Spark, _: Facts<Glow>) -> Option<Spark> {
        (spark.1 + 1 < PASSES).then_some(Spark(spark.0, spark.1 + 1))
    }

    let mut sim = simulation!(glow, spread, again = [Spark]);
    sim.emit_all((0..ROOTS).map(|root| (Entity::GLOBAL, Spark(root, 0))));
    let report = sim.tick_with(&TickOptions::new().work_budget(u64::from(20 * ROOTS * PASSES))).unwrap();
    assert_eq!((report.status, report.passes), (TickStatus::Committed, PASSES));
}
