//! That the default guardrails let very large ticks through, and at what cost. The tick is cold.

use cascade::prelude::*;

use crate::{clock::timed, process, table::figure};

#[fact(set)]
struct Coin([u64; 4]);

#[fact(set)]
struct Countdown(u64);

#[output]
struct Total(u64);

#[reducer(on = Countdown)]
fn count_down(left: &Countdown) -> Option<Countdown> {
    left.0.checked_sub(1).map(Countdown)
}

#[committer]
fn count(coins: Facts<Coin>, steps: Facts<Countdown>) -> Total {
    Total((coins.len() + steps.len()) as u64)
}

#[cascade::schema(count_down, count)]
struct Game;

pub fn run() {
    process::table_of_children(
        "A large tick under the default guardrails",
        &["facts", "ms", "ns a fact", "peak MB"],
        &[
            ("10 on each of 100,000 entities", || coins(100_000, 10)),
            ("10 on each of 1,000,000", || coins(1_000_000, 10)),
            ("10,000 on one entity", || coins(1, 10_000)),
            ("100,000 on one entity", || coins(1, 100_000)),
            ("a chain 10,000 deep", || chain(10_000)),
            ("a chain 100,000 deep", || chain(100_000)),
        ],
    );
}

fn coins(entities: usize, each: u64) -> Vec<String> {
    get_through(entities, each, |sim, entities| {
        for number in 0..each {
            sim.emit_all(entities.iter().map(|&entity| (entity, Coin([number; 4]))));
        }
    })
}

fn chain(depth: u64) -> Vec<String> {
    get_through(1, depth + 1, |sim, entities| sim.emit(entities[0], Countdown(depth)))
}

/// `feed` leads to `each` facts on each entity.
fn get_through(entities: usize, each: u64, feed: impl FnOnce(&mut Simulation, &[Entity])) -> Vec<String> {
    let mut sim = Simulation::new(Game);
    let entities = Vec::from_iter((0..entities).map(|_| sim.spawn(())));
    let (report, ms) = timed(|| {
        feed(&mut sim, &entities);
        sim.tick().unwrap()
    });
    assert!(entities.iter().all(|&entity| sim.get::<Total>(entity).is_some_and(|total| total.0 == each)));
    vec![report.accepted.to_string(), figure(ms), figure(ms * 1e6 / report.accepted as f64), process::peak_megabytes()]
}
