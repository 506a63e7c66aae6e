//! How long the calls of `tick_with` take under a 1 ms budget, in a tick of a million cheap inputs.

use std::time::Duration;

use cascade::{TickOptions, TickStatus, prelude::*};
use fastrand::Rng;

use crate::{
    clock::{percentile, timed},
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
        &["slices a tick", "median ms", "99% ms", "longest ms", "last ms"],
    );
    measure("on their own entity", |sim, entity, _| sim.emit(entity, Earn));
    measure("on another entity", |sim, entity, other| sim.emit(entity, Pay(other)));
}

fn measure(label: &str, feed: fn(&mut Simulation, Entity, Entity)) {
    let (mut sim, mut rng) = (Simulation::new(Game), Rng::with_seed(1));
    let entities = Vec::from_iter((0..INPUTS).map(|_| sim.spawn(Purse(0))));
    sim.tick().unwrap();
    let options = TickOptions::new().time_budget(Duration::from_millis(1));
    for (warmth, ticks) in [("cold", 1), ("warm", WARM_TICKS)] {
        let (mut slices, mut lasts) = (Vec::new(), Vec::new());
        for _ in 0..ticks {
            entities.iter().for_each(|&entity| feed(&mut sim, entity, entities[rng.usize(..INPUTS)]));
            loop {
                match timed(|| sim.tick_with(&options).unwrap().status) {
                    (TickStatus::Committed, ms) => break lasts.push(ms),
                    (_, ms) => slices.push(ms),
                }
            }
        }
        let count = (slices.len() / ticks + 1) as f64;
        let [median, most, longest] = [50, 99, 100].map(|percent| percentile(&mut slices, percent));
        table::row(
            &format!("{label}, {warmth}"),
            &[count, median, most, longest, percentile(&mut lasts, 50)].map(figure),
        );
    }
    assert_eq!(sim.state().query::<&Purse>().iter().map(|purse| purse.0).sum::<usize>(), (1 + WARM_TICKS) * INPUTS);
}
