//! `radius`: a spatial index, which the commit keeps.

use cascade::prelude::*;
use parity::{
    Request,
    radius::{Point, RADIUS, Radius, record},
    record_answer,
};
use workloads::{Checksum, Engine};

use crate::host;

#[fact]
struct Moved(Point);

#[output(affected_by = Moved)]
struct Position {
    #[index(spatial, cell = 16)]
    point: Point,
}

#[committer]
fn place(moved: &Moved) -> Position {
    Position { point: moved.0 }
}

#[cascade::schema(place)]
struct Game;

pub struct Entry(Simulation);

impl Engine<Radius> for Entry {
    fn new(points: &Vec<Point>) -> Self {
        Self(host::populate(Simulation::new(Game), points.iter().map(|&point| Position { point })))
    }

    fn tick(&mut self, requests: &[Request<Point>]) -> Checksum {
        let (sim, (changes, questions), mut sum) = (&mut self.0, Request::split(requests), Checksum::default());
        changes.for_each(|(index, to)| sim.emit(host::handle(index), Moved(to)));
        sim.tick().unwrap();
        host::changes::<Position>(sim).for_each(|(index, next)| record(index, next.point, &mut sum));

        let positions = sim.state().index(Position::NEAR_POINT);
        for (question, centre) in questions {
            record_answer(question, positions.within_radius(&centre, RADIUS).map(host::index).sum(), &mut sum);
        }
        sum
    }
}
