//! What a tick that admits 100 inputs costs, against the size of the backlog.

use cascade::{Admission, Relevance, TickOptions, prelude::*};
use fastrand::Rng;

use crate::{
    clock::{median, timed},
    table::{self, figure},
};

const BUDGET: usize = 100;

#[fact(set)]
struct Job(#[priority] u16);

#[output]
struct Done(usize);

#[committer]
fn work(done: &Done, jobs: Facts<Job>) -> Done {
    Done(done.0 + jobs.len())
}

#[cascade::schema(work)]
struct Game;

pub fn run() {
    table::header("µs for a tick that admits 100 inputs, by backlog", &["1,000", "10,000", "100,000", "1,000,000"]);
    for order in [Admission::Fifo, Admission::PriorityFirst, Admission::RelevantFirst, Admission::VisibleFirst] {
        let times = [1_000, 10_000, 100_000, 1_000_000].map(|backlog| figure(1e3 * measure(order, backlog)));
        table::row(&format!("{order:?}"), &times);
    }
}

/// Each entity has one job waiting, and gets another when that is done.
fn measure(order: Admission, backlog: usize) -> f64 {
    let (mut sim, mut rng) = (Simulation::new(Game), Rng::with_seed(2));
    let mut idle = Vec::from_iter((0..backlog + BUDGET).map(|_| sim.spawn(Done(0))));
    for &entity in &idle {
        let relevance = if rng.bool() { Relevance::Visible } else { Relevance::Hidden };
        sim.set_relevance(entity, relevance(rng.u16(..)));
    }
    sim.tick().unwrap();
    let options = TickOptions::new().input_budget(BUDGET, order);
    median(201, || {
        let (report, ms) = timed(|| {
            idle.drain(..).for_each(|entity| sim.emit(entity, Job(rng.u16(..))));
            sim.tick_with(&options).unwrap()
        });
        idle.extend(sim.mutations::<Done>().map(|change| change.entity()));
        assert_eq!((idle.len(), report.backlog), (BUDGET, backlog));
        ms
    })
}
