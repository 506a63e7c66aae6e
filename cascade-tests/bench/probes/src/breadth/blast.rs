//! A cycle that runs in passes, with history on at its highest level, written to nowhere.

use std::io;

use cascade::{
    history::{Level, Recording},
    prelude::*,
};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::Game;

/// An input is a hit of 8 to 15 and each blast halves it, so a tick has several passes.
#[fact(set)]
#[derive(Serialize, Deserialize)]
struct Hit {
    from: Entity,
    force: u32,
}

#[fact(bag)]
struct Damage(u32);

#[output]
#[derive(Serialize, Deserialize)]
struct Barrel {
    shield: u32,
    neighbour: Entity,
}

#[output]
#[derive(Serialize, Deserialize)]
struct Dents(u64);

#[reduce_when(Hit, each_pass)]
fn absorb(hits: Facts<Hit>, barrel: &Barrel) -> Option<Damage> {
    let left = barrel.shield.saturating_sub(hits.earlier().map(|hit| hit.force).sum());
    hits.fresh().map(|hit| hit.force).sum::<u32>().checked_sub(left).map(Damage)
}

#[reducer(on = Damage)]
fn explode(from: Entity, damage: &Damage, barrel: &Barrel, hits: Emit<Hit>) {
    if damage.0 >= 6 {
        hits.emit(barrel.neighbour, Hit { from, force: damage.0 / 2 });
    }
}

#[committer]
fn dent(dents: &Dents, damage: Facts<Damage>) -> Dents {
    Dents(dents.0 + damage.iter().map(|damage| u64::from(damage.0)).sum::<u64>())
}

#[cascade::schema(absorb, explode, dent, again = [Hit])]
struct Rules;

pub struct Blast {
    sim: Simulation,
    newest: Entity,
    recording: Recording<io::Sink>,
}

impl Game for Blast {
    const NAME: &str = "blast";

    fn new() -> Self {
        let mut sim = Simulation::new(Rules);
        Self { recording: sim.record(io::sink(), Level::Replay).unwrap(), sim, newest: Entity::GLOBAL }
    }

    fn sim(&mut self) -> &mut Simulation {
        &mut self.sim
    }

    fn spawn(&mut self, rng: &mut Rng) -> Entity {
        self.newest = self.sim.spawn((Barrel { shield: rng.u32(..3), neighbour: self.newest }, Dents(0)));
        self.newest
    }

    fn play(&mut self, entities: &[Entity], rng: &mut Rng) -> u64 {
        for &entity in entities {
            self.sim.emit(entity, Hit { from: Entity::GLOBAL, force: rng.u32(8..16) });
        }
        let report = self.sim.tick().unwrap();
        assert!(report.passes > 1 && self.sim.mutations::<Dents>().count() == entities.len());
        assert!(!self.recording.has_failed());
        report.accepted
    }
}
