//! A query of two outputs.
//!
//! Every entity has a position, and some, chosen at random, have a velocity. Each input is a time,
//! and its answer is the sum of [`forecast`] over the entities that have both.

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod floor;

use fastrand::Rng;
#[cfg(feature = "peers")]
use workloads::Entrant;
use workloads::{Case, Checksum, Engine, Workload};

use crate::{ENTITIES, record_answer};

pub type Vector = [u32; 2];

/// A position, and perhaps a velocity.
pub type Body = (Vector, Option<Vector>);

pub struct Query;

impl Workload for Query {
    const NAME: &'static str = "query";
    type Setup = Vec<Body>;
    type Input = u32;
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        vec![case("100k/all", 100, 20), case("100k/50%", 50, 20), case("100k/1%", 1, 200)]
    }
}

#[cfg(feature = "peers")]
pub fn peers() -> Vec<Entrant<Query>> {
    vec![Entrant::of::<floor::Peer>("floor"), Entrant::of::<bevy::Peer>("bevy")]
}

fn case(name: &'static str, percent_moving: u32, ticks_per_round: usize) -> Case<Query> {
    let mut rng = Rng::with_seed(7);
    let mut body = || {
        let [position, velocity] = [(); 2].map(|()| [rng.u32(..), rng.u32(..)]);
        (position, (rng.u32(..100) < percent_moving).then_some(velocity))
    };
    let setup = (0..ENTITIES).map(|_| body()).collect();
    Case { name, setup, ticks_per_round, next_inputs: Box::new(move || vec![rng.u32(..)]) }
}

/// A digest of where a body will be at `time`.
#[inline]
pub fn forecast(position: Vector, velocity: Vector, time: u32) -> u32 {
    let [x, y] = [0, 1].map(|axis| position[axis].wrapping_add(velocity[axis].wrapping_mul(time)));
    x ^ y
}

/// The checksum of a tick in which `ask` answers each time.
#[inline]
pub fn answer(times: &[u32], mut ask: impl FnMut(u32) -> u32) -> Checksum {
    let mut sum = Checksum::default();
    (0..).zip(times).for_each(|(question, &time)| record_answer(question, ask(time), &mut sum));
    sum
}

pub struct Reference(Vec<Body>);

impl Engine<Query> for Reference {
    fn new(bodies: &Vec<Body>) -> Self {
        Self(bodies.clone())
    }

    fn tick(&mut self, times: &[u32]) -> Checksum {
        answer(times, |time| {
            let forecasts = self.0.iter().filter_map(|&(position, velocity)| Some(forecast(position, velocity?, time)));
            forecasts.fold(0, u32::wrapping_add)
        })
    }
}
