//! How long the calls of `tick_with` take under a 1 ms budget, in a tick of a million cheap inputs.

use std::time::Duration;

use cascade::{TickOptions, TickStatus, prelude::*};
use fastrand::Rng;

use crate::{
    clock::{cpu_timed, percentile, timed},
    table::{self, figure},
};

const INPUTS: usize = 1_000_000;
const WARM_TICKS: usize = 100;

#[fact]
struct Earn;

#[fact]
struct Pay(Entity);

#[fact(bag)]
struct Coin;

#[output]
struct Purse(usize);

#[reducer(on = Earn)]
fn earn() -> Coin {
    Coin
}

#[reducer(on = Pay)]
fn pay(pay: &Pay, coins: Emit<Coin>) {
    coins.emit(pay.0, Coin);
}

#[committer]
fn collect(purse: &Purse, coins: Facts<Coin>) -> Purse {
    Purse(purse.0 + coins.len())
}

#[cascade::schema(earn, pay, collect)]
struct Game;

pub fn run() {
    table::header(
        "Slices under a budget of 1 ms; the last of a tick, with the final write, is counted apart",
        &["slices a tick", "median ms", "99% ms", "most CPU ms", "last ms"],
    );
    let feeds: [(&str, Feed); 2] = [
        ("own entity", |sim, entity, _| sim.emit(entity, Earn)),
        ("another entity", |sim, entity, other| sim.emit(entity, Pay(other))),
    ];
    for (label, feed) in feeds {
        let count = INPUTS as u32;
        let reserved = Simulation::builder(Game).reserve_entities(count).reserve_facts::<Coin>(count);
        let reserved = reserved.reserve_facts::<Pay>(count).reserve_mutations::<Purse>(count);
        measure(label, feed, reserved.build().unwrap(), &[("cold, reserved", 1)]);
        measure(label, feed, Simulation::new(Game), &[("cold", 1), ("warm", WARM_TICKS)]);
    }
}

type Feed = fn(&mut Simulation, Entity, Entity);

/// Each of the `rows` has a name, and its number of ticks.
fn measure(label: &str, feed: Feed, mut sim: Simulation, rows: &[(&str, usize)]) {
    let mut rng = Rng::with_seed(1);
    let entities = Vec::from_iter((0..INPUTS).map(|_| sim.spawn(Purse(0))));
    sim.tick().unwrap();
    let options = TickOptions::new().time_budget(Duration::from_millis(1));
    for &(warmth, ticks) in rows {
        let (mut slices, mut lasts, mut longest) = (Vec::new(), Vec::new(), 0.0);
        for _ in 0..ticks {
            entities.iter().for_each(|&entity| feed(&mut sim, entity, entities[rng.usize(..INPUTS)]));
            loop {
                let ((status, ms), cpu_ms) = cpu_timed(|| timed(|| sim.tick_with(&options).unwrap().status));
                if status == TickStatus::Committed {
                    break lasts.push(ms);
                }
                slices.push(ms);
                longest = cpu_ms.max(longest);
            }
        }
        let count = (slices.len() / ticks + 1) as f64;
        let [median, most] = [50, 99].map(|percent| percentile(&mut slices, percent));
        table::row(
            &format!("{label}, {warmth}"),
            &[count, median, most, longest, percentile(&mut lasts, 50)].map(figure),
        );
    }
    let ticks: usize = rows.iter().map(|row| row.1).sum();
    assert_eq!(sim.state().query::<&Purse>().iter().map(|purse| purse.0).sum::<usize>(), ticks * INPUTS);
}
