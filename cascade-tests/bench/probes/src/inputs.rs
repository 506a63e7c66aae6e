//! What queueing an input costs, one by one and all at once.

use cascade::prelude::*;

use crate::{
    clock::{median, timed},
    table::{self, figure},
};

#[fact]
struct Small(u32);

#[fact]
struct Large([u32; 8]);

#[cascade::schema(Small, Large)]
struct Game;

pub fn run() {
    table::header("ns an input", &["inputs", "emit", "emit_all", "gain"]);
    for count in [100, 10_000, 1_000_000] {
        row("4 bytes", count, Small);
        row("32 bytes", count, |number| Large([number; 8]));
    }
}

fn row<F: cascade::Fact>(name: &str, count: u32, fact: impl Fn(u32) -> F) {
    let mut sim = Simulation::new(Game);
    let entities = Vec::from_iter((0..count).map(|_| sim.spawn(())));
    let [one_by_one, at_once] = [false, true].map(|is_at_once| {
        median(21, || {
            let inputs = entities.iter().map(|&entity| (entity, fact(entity.slot())));
            let ((), milliseconds) = timed(|| match is_at_once {
                true => sim.emit_all(inputs),
                false => inputs.for_each(|(entity, fact)| sim.emit(entity, fact)),
            });
            assert_eq!(sim.tick().unwrap().accepted, u64::from(count));
            milliseconds * 1e6 / f64::from(count)
        })
    });
    table::row(name, &[count.into(), one_by_one, at_once, one_by_one / at_once].map(figure));
}
