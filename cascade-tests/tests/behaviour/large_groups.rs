//! A `&F` compares each of an entity's facts about once, however many calls take it.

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
