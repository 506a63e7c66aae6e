//! `spread`: a plain recursion, which deduplication ends.

use cascade::prelude::*;
use workloads::{
    Checksum, Engine,
    spread::{self, CELLS, Field, Input, Setup, Spread},
};

use crate::host;

#[fact]
struct Ignite;

#[output(affected_by = Ignite)]
struct Burns(spread::Burns);

#[reducer(on = Ignite)]
fn catch(cell: Entity, field: Res<Field>, ignite: Emit<Ignite>) {
    for neighbour in field.neighbours(host::index(cell)) {
        ignite.emit(host::handle(neighbour), Ignite);
    }
}

#[committer]
fn burn(burns: &Burns, _: &Ignite) -> Burns {
    Burns(burns.0.ignited())
}

#[cascade::schema(catch, burn)]
struct Game;

pub struct Entry(Simulation);

impl Engine<Spread> for Entry {
    fn new(setup: &Setup) -> Self {
        let sim = Simulation::builder(Game).resource(setup.field.clone()).build().unwrap();
        Self(host::populate(sim, (0..CELLS).map(|_| Burns(spread::Burns::default()))))
    }

    fn tick(&mut self, inputs: &[Input]) -> Checksum {
        let (sim, mut sum) = (&mut self.0, Checksum::default());
        for input in inputs {
            sim.emit(host::handle(input.entity), Ignite);
        }
        sim.tick().unwrap();
        host::changes::<Burns>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        sum
    }
}
