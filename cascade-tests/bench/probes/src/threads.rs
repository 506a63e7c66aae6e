//! What threads gain on costly rules, and what they cost on cheap ones.

use cascade::{Schema, Threads, prelude::*};

use crate::{
    clock::{percentile, timed},
    table::{self, figure},
};

const ROUNDS: usize = 31;
const MILLISECONDS_A_SAMPLE: f64 = 5.0;
/// About a microsecond.
const COSTLY: u32 = 690;

/// How many rounds of arithmetic a call does.
struct Effort(u32);

impl Effort {
    fn spend(&self, seed: u64) -> u64 {
        (0..self.0).fold(seed, |value, _| (value ^ value >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}

/// Independent features, each a reducer that spends the effort and a committer that spends none.
macro_rules! features {
    ($($name:ident)*) => {
        $(
            #[cascade::feature]
            mod $name {
                use super::*;

                #[fact]
                pub struct Ask(pub u64);

                #[fact]
                struct Answer(u64);

                #[output]
                struct Known(u64);

                #[reducer(on = Ask)]
                fn think(ask: &Ask, effort: Res<Effort>) -> Answer {
                    Answer(effort.spend(ask.0))
                }

                #[committer]
                fn learn(answer: &Answer) -> Known {
                    Known(answer.0)
                }
            }
        )*

        #[cascade::schema($($name),*)]
        struct Game;

        const ASKS: &[fn(&mut Simulation, &[Entity])] = &[$(|sim, entities| {
            let tick = sim.tick_number();
            entities.iter().for_each(|&entity| sim.emit(entity, $name::Ask(tick + 1)));
        }),*];
    };
}

features! {
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
    d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9
}

pub fn run() {
    let threads = Threads::global();
    table::header(&format!("µs a tick on 1 and {} threads", threads.count()), &["ns a fact", "off", "on", "off / on"]);
    let cases = [
        (1, 100_000, COSTLY),
        (1, 10_000, COSTLY),
        (1, 1_000, COSTLY),
        (1, 200, COSTLY),
        (50, 200, COSTLY),
        (50, 20, COSTLY),
        (1, 10_000, COSTLY / 5),
        (1, 1_000, COSTLY / 5),
        (50, 1, COSTLY),
        (1, 10, COSTLY),
        (1, 100_000, 1),
        (50, 20, 1),
        (5, 2, 1),
        (1, 1, 1),
    ];
    for (rules, facts, effort) in cases {
        let mut games = [None, Some(threads.clone())].map(|threads| Running::new(threads, rules, facts, effort));
        let [off, on] = compare(&mut games);
        let label = format!("{rules} x {facts} {} facts", if effort > 1 { "costly" } else { "cheap" });
        table::row(&label, &[1e6 * off / (rules * facts) as f64, 1e3 * off, 1e3 * on, off / on].map(figure));
    }
}

struct Running {
    sim: Simulation,
    entities: Vec<Entity>,
    rules: usize,
}

impl Running {
    fn new(threads: Option<Threads>, rules: usize, facts: usize, effort: u32) -> Self {
        let builder = Simulation::builder(Schema::from(Game)).resource(Effort(effort));
        let mut sim = threads.into_iter().fold(builder, |builder, threads| builder.threads(threads)).build().unwrap();
        Self { entities: (0..facts).map(|_| sim.spawn(())).collect(), sim, rules }
    }

    /// The milliseconds of each of `count` ticks, with their inputs.
    fn ticks(&mut self, count: u32) -> f64 {
        let tick = |_| {
            ASKS[..self.rules].iter().for_each(|ask| ask(&mut self.sim, &self.entities));
            self.sim.tick().unwrap().mutations
        };
        let (mutations, ms) = timed(|| (0..count).map(tick).sum::<u64>());
        assert_eq!(mutations, (self.rules * self.entities.len()) as u64 * u64::from(count));
        ms / f64::from(count)
    }
}

/// The games take turns, so that they meet the same noise.
fn compare(games: &mut [Running; 2]) -> [f64; 2] {
    let [_, [once, _]] = [(); 2].map(|()| games.each_mut().map(|game| game.ticks(2)));
    let count = (MILLISECONDS_A_SAMPLE / once).ceil() as u32;
    let rounds = if once > 10.0 * MILLISECONDS_A_SAMPLE { ROUNDS / 4 } else { ROUNDS };
    let samples: Vec<_> = (0..rounds).map(|_| games.each_mut().map(|game| game.ticks(count))).collect();
    let [off, on] = games.each_mut().map(|game| game.sim.state_hash().unwrap());
    assert_eq!(off, on, "threads changed the result");
    [0, 1].map(|game| percentile(&mut Vec::from_iter(samples.iter().map(|sample| sample[game])), 50))
}
