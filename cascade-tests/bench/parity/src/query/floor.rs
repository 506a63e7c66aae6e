//! One vector of the bodies that match.

use workloads::{Checksum, Engine};

use super::{Body, Query, Vector, answer, forecast};

pub struct Peer(Vec<(Vector, Vector)>);

impl Engine<Query> for Peer {
    fn new(bodies: &Vec<Body>) -> Self {
        Self(bodies.iter().filter_map(|&(position, velocity)| Some((position, velocity?))).collect())
    }

    fn tick(&mut self, times: &[u32]) -> Checksum {
        answer(times, |time| {
            self.0.iter().map(|&(position, velocity)| forecast(position, velocity, time)).fold(0, u32::wrapping_add)
        })
    }
}
