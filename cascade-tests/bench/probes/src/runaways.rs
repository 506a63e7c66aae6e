//! How long a runaway of 32-byte facts takes to fail under the default guardrails, and how much memory.

use cascade::{Cause, Schema, prelude::*};

use crate::{clock::timed, process, table::figure};

#[fact]
struct Grow([u64; 4]);

impl Grow {
    fn new(number: u64) -> Self {
        Self([number; 4])
    }
}

#[reducer(on = Grow)]
fn count_up(grow: &Grow) -> Grow {
    Grow::new(grow.0[0] + 1)
}

#[reducer(on = Grow)]
fn double(grow: &Grow) -> [Grow; 2] {
    [0, 1].map(|half| Grow::new(2 * grow.0[0] + half))
}

#[reducer(on = Grow)]
fn breed(births: Spawn<()>, out: Emit<Grow>) {
    out.emit(births.spawn(()), Grow::new(0));
}

#[reducer(on = Grow)]
fn breed_twins(births: Spawn<()>, out: Emit<Grow>) {
    for _ in 0..2 {
        out.emit(births.spawn(()), Grow::new(0));
    }
}

#[reducer(on = Grow)]
fn flood(me: Entity, out: Emit<Grow>) {
    (2..u64::MAX).for_each(|number| out.emit(me, Grow::new(number)));
}

macro_rules! runaway {
    ($rule:ident) => {
        || {
            #[cascade::schema($rule)]
            struct Game;
            run_away(Game.into(), stringify!($rule))
        }
    };
}

pub fn run() {
    process::table_of_children(
        "A runaway under the default guardrails",
        &["guardrail", "ms", "peak MB", "lines of error"],
        &[
            ("counting up", runaway!(count_up)),
            ("doubling", runaway!(double)),
            ("spawning one each round", runaway!(breed)),
            ("spawning two each round", runaway!(breed_twins)),
            ("emitting without end", runaway!(flood)),
        ],
    );
}

fn run_away(schema: Schema, rule: &str) -> Vec<String> {
    let mut sim = Simulation::new(schema);
    let seed = sim.spawn(());
    sim.emit(seed, Grow::new(1));
    let (error, ms) = timed(|| sim.tick().expect_err("a runaway fails"));
    let (Cause::Guardrail { guardrail, .. }, message) = (error.cause(), error.to_string()) else { panic!("{error}") };
    assert!(message.contains(rule), "{message}");
    vec![guardrail.to_string(), figure(ms), process::peak_megabytes(), message.lines().count().to_string()]
}
