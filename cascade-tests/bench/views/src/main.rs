//! Times `views/100k/1k`: 100,000 entities in ten zones, 1,000 moves a tick, and 16 clients who each see one zone.
//!
//! On the clock, a server takes the moves, makes them, and writes every client's messages. Off it, real clients apply
//! those, and at the end each must hold exactly the positions of its zone.

mod ours;
#[cfg(feature = "peers")]
mod replicon;

use std::time::Instant;

const ENTITIES: usize = 100_000;
const MOVES: usize = 1_000;
const ZONES: usize = 10;
const CLIENTS: usize = 16;

/// In a round, each server plays the same moves: some ticks that refill the caches, then the timed ones.
const ROUNDS: usize = 15;
const WARM_TICKS: usize = 3;
const TIMED_TICKS: usize = 10;

type Point = [f32; 2];

/// Of an entity or a client, by its number.
fn zone(number: usize) -> u8 {
    (number % ZONES) as u8
}

/// A server and its clients.
trait Engine {
    /// The server's work for one tick.
    fn serve(&mut self, moves: &[(usize, Point)]);
    /// Carries the messages both ways, and runs the clients. Returns how many bytes the server has sent.
    fn deliver(&mut self) -> usize;
    /// The positions that a client holds, in any order.
    fn seen_by(&mut self, client: usize) -> Vec<Point>;
}

struct Entrant {
    name: &'static str,
    engine: Box<dyn Engine>,
    microseconds: Vec<f64>,
    bytes: usize,
}

impl Entrant {
    fn new(name: &'static str, engine: impl Engine + 'static) -> Self {
        Self { name, engine: Box::new(engine), microseconds: Vec::new(), bytes: 0 }
    }

    fn play(&mut self, ticks: &[Vec<(usize, Point)>]) {
        for (tick, moves) in ticks.iter().enumerate() {
            let start = Instant::now();
            self.engine.serve(moves);
            let (time, bytes) = (start.elapsed(), self.engine.deliver());
            if tick >= WARM_TICKS {
                self.microseconds.push(time.as_secs_f64() * 1e6);
                self.bytes += bytes;
            }
        }
    }

    fn check(&mut self, positions: &[Point]) {
        let sorted = |mut points: Vec<Point>| {
            points.sort_by_key(|point| point.map(f32::to_bits));
            points
        };
        for client in 0..CLIENTS {
            let expected = (0..ENTITIES).filter(|&entity| zone(entity) == zone(client)).map(|entity| positions[entity]);
            let is_right = sorted(self.engine.seen_by(client)) == sorted(expected.collect());
            assert!(is_right, "client {client} of {} does not hold its zone", self.name);
        }
    }
}

fn random_point(rng: &mut fastrand::Rng) -> Point {
    [rng.f32() * 1e3, rng.f32() * 1e3]
}

fn main() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut positions = Vec::from_iter((0..ENTITIES).map(|_| random_point(&mut rng)));
    let mut entrants = [
        Entrant::new("cascade", ours::Cascade::new(&positions)),
        #[cfg(feature = "peers")]
        Entrant::new("bevy_replicon", replicon::Replicon::new(&positions)),
    ];
    for _ in 0..ROUNDS {
        let ticks = Vec::from_iter((0..WARM_TICKS + TIMED_TICKS).map(|_| {
            let moved = rng.choose_multiple(0..ENTITIES, MOVES);
            Vec::from_iter(moved.into_iter().map(|entity| (entity, random_point(&mut rng))))
        }));
        ticks.iter().flatten().for_each(|&(entity, to)| positions[entity] = to);
        entrants.iter_mut().for_each(|entrant| entrant.play(&ticks));
    }

    println!("{:<16}{:>12}{:>16}", "views/100k/1k", "µs a tick", "bytes a tick");
    for mut entrant in entrants {
        entrant.check(&positions);
        entrant.microseconds.sort_by(f64::total_cmp);
        let ticks = entrant.microseconds.len();
        println!("{:<16}{:>12.0}{:>16}", entrant.name, entrant.microseconds[ticks / 2], entrant.bytes / ticks);
    }
}
