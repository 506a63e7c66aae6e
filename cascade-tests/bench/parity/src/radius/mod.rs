//! Look-ups by distance.
//!
//! The entities stand at random on a square. A tick moves some by a step, and then finds those
//! within [`RADIUS`] of 1,000 points: about 19 each. The answer is the sum of their indices.

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod floor;
#[cfg(feature = "peers")]
mod grid;

use std::collections::BTreeSet;

use fastrand::Rng;
#[cfg(feature = "peers")]
use workloads::Entrant;
use workloads::{Case, Checksum, Engine, Workload};

use crate::{ENTITIES, Request, Urn, record_answer};

pub const RADIUS: i32 = 16;
const SIDE: i32 = 2_048;
const QUESTIONS: usize = 1_000;

/// Both are in `0..SIDE`.
pub type Point = [i32; 2];

pub struct Radius;

impl Workload for Radius {
    const NAME: &'static str = "radius";
    type Setup = Vec<Point>;
    type Input = Request<Point>;
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        vec![case("100k/still", 0), case("100k/10k", 10_000)]
    }
}

#[cfg(feature = "peers")]
pub fn peers() -> Vec<Entrant<Radius>> {
    vec![
        Entrant::of::<floor::Peer>("floor"),
        Entrant::of::<bevy::Peer<grid::Dense<_>>>("bevy-grid"),
        Entrant::of::<bevy::Peer<grid::Hashed<_>>>("bevy-hash-grid"),
    ]
}

fn case(name: &'static str, movers: usize) -> Case<Radius> {
    let (mut rng, mut urn) = (Rng::with_seed(9), Urn::new());
    let anywhere = |rng: &mut Rng| [rng.i32(0..SIDE), rng.i32(0..SIDE)];
    let setup: Vec<_> = (0..ENTITIES).map(|_| anywhere(&mut rng)).collect();
    let mut points = setup.clone();
    let next_inputs = Box::new(move || {
        let mut requests = Vec::new();
        for &entity in urn.draw(movers, &mut rng) {
            let point = &mut points[entity as usize];
            *point = point.map(|at| (at + [-2, -1, 1, 2][rng.u32(..4) as usize]).rem_euclid(SIDE));
            requests.push(Request::Change(entity, *point));
        }
        requests.extend((0..QUESTIONS).map(|_| Request::Find(anywhere(&mut rng))));
        requests
    });
    Case { name, setup, ticks_per_round: 6, next_inputs }
}

#[inline]
fn is_near(a: Point, b: Point) -> bool {
    (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2) <= RADIUS.pow(2)
}

#[inline]
pub fn record(entity: u32, [x, y]: Point, sum: &mut Checksum) {
    crate::record(0, entity, (x * SIDE + y) as u32, sum);
}

/// Keeps the points in order, and so shares no idea with the grids.
pub struct Reference {
    points: Vec<Point>,
    sorted: BTreeSet<(Point, u32)>,
}

impl Engine<Radius> for Reference {
    fn new(points: &Vec<Point>) -> Self {
        Self { points: points.clone(), sorted: points.iter().copied().zip(0..).collect() }
    }

    fn tick(&mut self, requests: &[Request<Point>]) -> Checksum {
        let ((changes, questions), mut sum) = (Request::split(requests), Checksum::default());
        for (entity, point) in changes {
            self.sorted.remove(&(std::mem::replace(&mut self.points[entity as usize], point), entity));
            self.sorted.insert((point, entity));
            record(entity, point, &mut sum);
        }
        for (question, [x, y]) in questions {
            let strip = self.sorted.range(([x - RADIUS, 0], 0)..([x + RADIUS, SIDE], 0));
            record_answer(question, strip.filter(|it| is_near(it.0, [x, y])).map(|it| it.1).sum(), &mut sum);
        }
        sum
    }
}
