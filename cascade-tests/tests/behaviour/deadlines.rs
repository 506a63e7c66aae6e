//! A time budget holds when calls turn slow. One call outlasts the whole budget, and those after it are counted.

use std::{
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread,
    time::Duration,
};

use cascade::{OnFailure, TickOptions, TickStatus, prelude::*};

const ENTITIES: u32 = 3_000;
const BUDGET: Duration = Duration::from_millis(30);

/// Counts the calls of a tick, and makes one of them slow.
struct Counter {
    calls: AtomicU32,
    slow_call: u32,
}

impl Counter {
    fn count(&self) {
        if self.calls.fetch_add(1, Relaxed) + 1 == self.slow_call {
            thread::sleep(BUDGET);
        }
    }
}

#[fact(bag)]
struct Earn(u32);
#[fact(bag)]
struct Earned(u32);
#[fact(bag)]
struct Taxed;
#[fact(bag)]
struct Idle;

#[output]
struct Gold(u32);
#[output]
struct Wealth(u32);

#[reducer(on = Earn, unless = Taxed)]
fn earn(earn: &Earn, counter: Res<Counter>) -> Earned {
    counter.count();
    assert!(earn.0 > 0, "nothing to earn");
    Earned(earn.0)
}

#[reduce_when(Earn, Earned)]
fn rest(counter: Res<Counter>) -> Idle {
    counter.count();
    Idle
}

#[reducer(each_tick)]
fn age(_: &Gold, counter: Res<Counter>) -> Idle {
    counter.count();
    Idle
}

#[committer(on = Earned)]
fn keep(gold: &mut Gold, earned: &Earned, counter: Res<Counter>) {
    counter.count();
    gold.0 += earned.0;
}

#[derived]
fn appraise(gold: &Gold, counter: Res<Counter>) -> Wealth {
    counter.count();
    Wealth(2 * gold.0)
}

#[invariant]
fn is_modest(gold: &Gold, counter: Res<Counter>) -> Result<(), &'static str> {
    counter.count();
    if gold.0 < 100 { Ok(()) } else { Err("too rich") }
}

#[cascade::schema(earn, rest, age, keep, appraise, is_modest)]
struct Game;

/// Plays a tick in slices, and checks its result. Returns how many calls it has made.
fn play(slow_call: u32, fails: impl Fn(u32) -> bool) -> u32 {
    let mut sim = Simulation::builder(Game).resource(Counter { calls: 0.into(), slow_call }).build().unwrap();
    let entities = Vec::from_iter((0..ENTITIES).map(|_| sim.spawn((Gold(0),))));
    let is_taxed = |number: u32| number.is_multiple_of(7);
    for (number, &entity) in (0..).zip(&entities) {
        sim.emit(entity, Earn(u32::from(!fails(number))));
        if is_taxed(number) {
            sim.emit(entity, Taxed);
        }
    }

    let calls = |sim: &Simulation| sim.resource::<Counter>().unwrap().calls.load(Relaxed);
    let options = TickOptions::new().time_budget(BUDGET).on_failure(OnFailure::Isolate);
    let mut status = TickStatus::Suspended;
    while status == TickStatus::Suspended {
        let before = calls(&sim);
        status = sim.tick_with(&options).unwrap().status;
        if (before + 1..=calls(&sim)).contains(&slow_call) {
            assert!(calls(&sim) - slow_call < 16, "{} calls began after call {slow_call}", calls(&sim) - slow_call);
        }
    }

    for (number, &entity) in (0..).zip(&entities) {
        let gold = u32::from(!is_taxed(number) && !fails(number));
        assert_eq!(sim.get::<Wealth>(entity).map(|wealth| wealth.0), Some(2 * gold));
    }
    calls(&sim)
}

#[test]
fn few_calls_of_any_kind_of_rule_begin_after_the_deadline() {
    let calls = play(0, |_| false);
    for slow_call in (1..calls).step_by(1_499) {
        assert_eq!(play(slow_call, |_| false), calls);
    }
}

#[test]
fn few_begin_after_it_while_failures_are_isolated() {
    let fails = |number: u32| number % 500 == 1;
    (1..play(0, fails)).step_by(2_999).for_each(|slow_call| _ = play(slow_call, fails));
}
