//! What bad inputs among 100,000 cost under `OnFailure::Isolate`, against a clean tick.

use std::panic;

use cascade::{OnFailure, TickOptions, prelude::*};

use crate::{
    clock::{median, timed},
    table::{self, figure},
};

const INPUTS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Flaw {
    Panic,
    Conflict,
    CommitterError,
}

#[fact]
struct Order(Option<Flaw>);

#[fact]
struct Step(u32);

#[output]
struct Distance(u32);

#[reducer(on = Order)]
fn plan(order: &Order) -> (Step, Option<Step>) {
    match order.0 {
        None => (Step(1), None),
        Some(Flaw::Panic) => panic!("a bad order"),
        Some(Flaw::Conflict) => (Step(1), Some(Step(2))),
        Some(Flaw::CommitterError) => (Step(0), None),
    }
}

#[committer]
fn walk(distance: &Distance, step: &Step) -> Result<Distance, &'static str> {
    if step.0 == 0 { Err("a step of no length") } else { Ok(Distance(distance.0 + step.0)) }
}

#[cascade::schema(plan, walk)]
struct Game;

pub fn run() {
    table::header("A tick of 100,000 inputs that isolates the bad ones", &["bad", "ms", "clean ticks"]);
    let clean = measure(&[], 0);
    table::row("clean", &[0.0, clean, 1.0].map(figure));
    let all = [Flaw::Panic, Flaw::Conflict, Flaw::CommitterError];
    let cases =
        [("panics", &all[..1]), ("conflicts", &all[1..2]), ("committer errors", &all[2..]), ("all three", &all)];
    for (label, flaws) in cases {
        for bad in [100, 1_000, 10_000] {
            let ms = measure(flaws, bad);
            table::row(label, &[bad as f64, ms, ms / clean].map(figure));
        }
    }
}

/// The bad inputs are evenly spaced, and take the `flaws` in turn.
fn measure(flaws: &[Flaw], bad: usize) -> f64 {
    let mut sim = Simulation::new(Game);
    let mut orders = Vec::from_iter((0..INPUTS).map(|_| (sim.spawn(Distance(0)), None)));
    for (turn, &flaw) in (0..bad).zip(flaws.iter().cycle()) {
        orders[turn * (INPUTS / bad)].1 = Some(flaw);
    }
    sim.tick().unwrap();
    let options = TickOptions::new().on_failure(OnFailure::Isolate);
    median(7, || {
        let (report, ms) = silently(|| {
            timed(|| {
                orders.iter().for_each(|&(entity, flaw)| sim.emit(entity, Order(flaw)));
                sim.tick_with(&options)
            })
        });
        let report = report.unwrap();
        let blamed: usize = report.failures.iter().map(|failure| failure.blamed().len()).sum();
        assert_eq!((blamed, report.mutations as usize), (bad, INPUTS - bad));
        ms
    })
}

/// Printing a panic would cost more than isolating it.
fn silently<T>(work: impl FnOnce() -> T) -> T {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = work();
    panic::set_hook(hook);
    result
}
