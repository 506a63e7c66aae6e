//! `query`: the host queries the committed state.

use cascade::prelude::*;
use parity::query::{Body, Query, Vector, answer, forecast};
use workloads::{Checksum, Engine};

#[output]
struct Position(Vector);

#[output]
struct Velocity(Vector);

#[cascade::schema(Position, Velocity)]
struct Game;

pub struct Entry(Simulation);

impl Engine<Query> for Entry {
    fn new(bodies: &Vec<Body>) -> Self {
        let mut sim = Simulation::new(Game);
        for &(position, velocity) in bodies {
            match velocity {
                Some(velocity) => sim.spawn((Position(position), Velocity(velocity))),
                None => sim.spawn(Position(position)),
            };
        }
        sim.tick().unwrap();
        Self(sim)
    }

    fn tick(&mut self, times: &[u32]) -> Checksum {
        answer(times, |time| {
            let moving = self.0.state().query::<(&Position, &Velocity)>().iter();
            moving.map(|(position, velocity)| forecast(position.0, velocity.0, time)).fold(0, u32::wrapping_add)
        })
    }
}
