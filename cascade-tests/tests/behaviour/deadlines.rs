//! A time budget holds when calls turn slow. One call outlasts the whole budget, and those after it are counted.

use std::{
    hash::{Hash, Hasher},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread,
    time::Duration,
};

use cascade::{OnFailure, TickOptions, TickStatus, prelude::*};

const ENTITIES: u32 = 3_000;
const BUDGET: Duration = Duration::from_millis(30);
const SHORT_BUDGET: Duration = Duration::from_millis(4);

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

/// A key whose index takes a whole budget to write.
#[derive(Clone, Debug, PartialEq, Eq)]
struct SlowKey(u32);

impl Hash for SlowKey {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        thread::sleep(SHORT_BUDGET);
        self.0.hash(hasher);
    }
}

#[output]
struct Address(#[index] SlowKey);
#[output]
struct Forwarded(u32);
#[fact(set)]
struct Relocate(u32);

#[committer(on = Relocate)]
fn relocate(address: &mut Address, to: &Relocate) {
    address.0 = SlowKey(to.0);
}

#[derived]
fn forward(_: &Gold, addresses: StateOf<Address>) -> Forwarded {
    Forwarded(addresses.iter().map(|(_, address)| address.0.0).sum())
}

#[test]
fn a_tick_gets_on_when_redoing_its_writes_takes_the_whole_budget() {
    #[cascade::schema(relocate, forward)]
    struct Post;

    let mut sim = Simulation::new(Post);
    let house = sim.spawn(Address(SlowKey(1)));
    let senders = Vec::from_iter((0..100).map(|_| sim.spawn(Gold(0))));
    sim.tick().unwrap();

    sim.emit(house, Relocate(2));
    let (options, mut slices) = (TickOptions::new().time_budget(SHORT_BUDGET), 1);
    while sim.tick_with(&options).unwrap().status == TickStatus::Suspended {
        slices += 1;
    }
    // Two are enough, unless the machine is busy.
    assert!((2..25).contains(&slices), "{slices} slices");
    assert!(senders.iter().all(|&sender| sim.get::<Forwarded>(sender).unwrap().0 == 2));
}
