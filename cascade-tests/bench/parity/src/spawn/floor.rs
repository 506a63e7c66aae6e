//! A vector by seat, with no handles.

use workloads::{Checksum, Engine};

use super::{Body, Motion, Spawn};

pub struct Peer(Vec<(Body, Motion)>);

impl Engine<Spawn> for Peer {
    fn new(seats: &Vec<(Body, Motion)>) -> Self {
        Self(seats.clone())
    }

    fn tick(&mut self, newcomers: &[(Body, Motion)]) -> Checksum {
        let mut sum = Checksum::default();
        for &(body, motion) in newcomers {
            std::mem::replace(&mut self.0[body.seat as usize], (body, motion)).0.record_death(&mut sum);
            body.record_birth(&mut sum);
        }
        sum
    }
}
