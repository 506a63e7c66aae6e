//! `spawn`: the host spawns and destroys or, if `BY_RULE`, a reducer does.

use cascade::prelude::*;
use parity::spawn;
use workloads::{Checksum, Engine};

use crate::host;

#[fact]
struct Replace(spawn::Body, spawn::Motion);

#[output]
struct Body(spawn::Body);

#[output]
struct Motion(spawn::Motion);

#[reducer(on = Replace)]
fn replace(newcomer: &Replace, births: Spawn<(Body, Motion)>) -> Destroy {
    births.spawn((Body(newcomer.0), Motion(newcomer.1)));
    Destroy
}

#[cascade::schema(replace)]
struct Game;

pub struct Entry<const BY_RULE: bool> {
    sim: Simulation,
    seats: Vec<Entity>,
}

impl<const BY_RULE: bool> Engine<spawn::Spawn> for Entry<BY_RULE> {
    fn new(seats: &Vec<(spawn::Body, spawn::Motion)>) -> Self {
        let bundles = seats.iter().map(|&(body, motion)| (Body(body), Motion(motion)));
        let sim = host::populate(Simulation::new(Game), bundles);
        Self { sim, seats: (0..seats.len() as u32).map(host::handle).collect() }
    }

    fn tick(&mut self, newcomers: &[(spawn::Body, spawn::Motion)]) -> Checksum {
        let (Self { sim, seats }, mut sum) = (self, Checksum::default());
        for &(body, motion) in newcomers {
            let leaver = seats[body.seat as usize];
            if BY_RULE {
                sim.emit(leaver, Replace(body, motion));
            } else {
                sim.destroy(leaver);
                sim.spawn((Body(body), Motion(motion)));
            }
        }
        sim.tick().unwrap();
        for change in sim.mutations::<Body>() {
            if let Some(Body(body)) = change.previous() {
                body.record_death(&mut sum);
            }
            if let Some(Body(body)) = change.next() {
                seats[body.seat as usize] = change.entity();
                body.record_birth(&mut sum);
            }
        }
        sum
    }
}
