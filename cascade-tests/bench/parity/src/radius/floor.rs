//! A vector and a dense grid.

use workloads::{Checksum, Engine};

use super::{
    Point, Radius,
    grid::{Dense, Grid},
    record,
};
use crate::{Request, record_answer};

pub struct Peer {
    points: Vec<Point>,
    grid: Dense<u32>,
}

impl Engine<Radius> for Peer {
    fn new(points: &Vec<Point>) -> Self {
        Self { points: points.clone(), grid: Grid::of((0..).zip(points.iter().copied())) }
    }

    fn tick(&mut self, requests: &[Request<Point>]) -> Checksum {
        let ((changes, questions), mut sum) = (Request::split(requests), Checksum::default());
        for (entity, to) in changes {
            self.grid.shift(entity, std::mem::replace(&mut self.points[entity as usize], to), to);
            record(entity, to, &mut sum);
        }
        for (question, centre) in questions {
            record_answer(question, self.grid.sum_near(centre, |entity| entity), &mut sum);
        }
        sum
    }
}
