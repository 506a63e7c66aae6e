//! Spawning and destroying.
//!
//! Each of 100,000 seats holds an entity with two outputs, a [`Body`] and a [`Motion`]. An input
//! destroys the entity in its seat and spawns another. Each body is published as it comes and goes.

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod floor;

use std::collections::HashMap;

use fastrand::Rng;
#[cfg(feature = "peers")]
use workloads::Entrant;
use workloads::{Case, Checksum, Engine, Workload};

use crate::{ENTITIES, Urn};

pub struct Spawn;

impl Workload for Spawn {
    const NAME: &'static str = "spawn";
    /// By seat.
    type Setup = Vec<(Body, Motion)>;
    /// At most one for each seat in a tick.
    type Input = (Body, Motion);
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        let (mut rng, mut urn) = (Rng::with_seed(10), Urn::new());
        let newcomer = |seat, rng: &mut Rng| (Body { seat, mass: rng.u32(..) }, [rng.i32(..), rng.i32(..)]);
        let setup = (0..ENTITIES).map(|seat| newcomer(seat, &mut rng)).collect();
        let next_inputs =
            Box::new(move || urn.draw(10_000, &mut rng).iter().map(|&seat| newcomer(seat, &mut rng)).collect());
        vec![Case { name: "100k/10k", setup, ticks_per_round: 10, next_inputs }]
    }
}

#[cfg(feature = "peers")]
pub fn peers() -> Vec<Entrant<Spawn>> {
    vec![
        Entrant::of::<floor::Peer>("floor"),
        Entrant::of::<bevy::Peer<false>>("bevy"),
        Entrant::of::<bevy::Peer<true>>("bevy-sweep"),
    ]
}

pub type Motion = [i32; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Body {
    pub seat: u32,
    mass: u32,
}

impl Body {
    #[inline]
    pub fn record_birth(self, sum: &mut Checksum) {
        crate::record(0, self.seat, self.mass, sum);
    }

    #[inline]
    pub fn record_death(self, sum: &mut Checksum) {
        crate::record(1, self.seat, self.mass, sum);
    }
}

pub struct Reference(HashMap<u32, Body>);

impl Engine<Spawn> for Reference {
    fn new(seats: &Vec<(Body, Motion)>) -> Self {
        Self(seats.iter().map(|&(body, _)| (body.seat, body)).collect())
    }

    fn tick(&mut self, newcomers: &[(Body, Motion)]) -> Checksum {
        let mut sum = Checksum::default();
        for &(body, _) in newcomers {
            self.0.insert(body.seat, body).expect("every seat is taken").record_death(&mut sum);
            body.record_birth(&mut sum);
        }
        sum
    }
}
