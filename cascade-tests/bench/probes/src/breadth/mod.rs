//! The cost of a fact in three games that use what the timed workloads leave out, at each size.

mod blast;
mod mail;
mod steering;

use cascade::{Entity, Simulation};
use fastrand::Rng;

pub use self::{blast::Blast, mail::Mail, steering::Steering};
use crate::{
    clock::{median, timed},
    table::{self, figure},
};

const SIZES: [usize; 4] = [10, 10_000, 100_000, 1_000_000];

/// The rules, and the host's side of them.
pub trait Game {
    const NAME: &str;

    fn new() -> Self;
    fn sim(&mut self) -> &mut Simulation;
    fn spawn(&mut self, rng: &mut Rng) -> Entity;
    /// Gives each of `entities` an input, ticks, and checks the result. Returns the accepted facts.
    fn play(&mut self, entities: &[Entity], rng: &mut Rng) -> u64;
}

pub fn run() {
    table::header("ns a fact, host included, by entities with inputs", &["10", "10,000", "100,000", "1,000,000"]);
    row::<Mail>();
    row::<Steering>();
    row::<Blast>();
}

fn row<G: Game>() {
    table::row(G::NAME, &SIZES.map(|size| figure(nanoseconds_a_fact(G::new(), size))));
}

/// Every entity of the world is active, in random order.
pub fn nanoseconds_a_fact(mut game: impl Game, size: usize) -> f64 {
    let mut rng = Rng::with_seed(6);
    let mut entities = Vec::from_iter((0..size).map(|_| game.spawn(&mut rng)));
    rng.shuffle(&mut entities);
    game.sim().tick().unwrap();
    let (ticks, samples) = ((10_000 / size).max(1), (1_000_000 / size).clamp(3, 15));
    median(samples, || {
        let (facts, ms) = timed(|| (0..ticks).map(|_| game.play(&entities, &mut rng)).sum::<u64>());
        ms * 1e6 / facts as f64
    })
}
