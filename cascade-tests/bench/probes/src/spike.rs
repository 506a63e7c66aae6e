//! A world of one entity, before and after it has had a million more.

use std::hint::black_box;

use cascade::prelude::*;

use crate::{
    clock::{cpu_timed, median},
    process,
    table::{self, figure},
};

const SPIKE: u32 = 1_000_000;

#[cascade::feature]
mod game {
    use super::*;

    #[output]
    pub struct Cell(#[index(unique)] pub u32);

    #[output]
    pub struct Position(#[index(spatial, cell = 8)] pub [f32; 2]);

    #[output]
    pub struct Health(pub i32);

    #[fact]
    pub struct Go(pub u32);

    #[fact(bag)]
    pub struct Hit(pub i32);

    #[fact(set)]
    pub struct Herb(pub u32);

    #[fact(set)]
    pub struct Water;

    #[committer]
    fn enter(go: &Go) -> Cell {
        Cell(go.0)
    }

    #[committer]
    fn walk(go: &Go) -> Position {
        Position([go.0 as f32, 0.0])
    }

    #[reducer(each_tick)]
    fn age(_: &Health) -> Hit {
        Hit(1)
    }

    #[reduce_when(Herb, Water)]
    fn brew(herbs: Facts<Herb>) -> Hit {
        Hit(-(herbs.len() as i32))
    }

    #[committer]
    fn wound(health: &Health, hits: Facts<Hit>) -> Health {
        Health(health.0 - hits.iter().map(|hit| hit.0).sum::<i32>())
    }

    #[invariant]
    fn is_not_negative(health: &Health) -> bool {
        health.0 >= 0
    }
}
use game::*;

#[cascade::schema(game)]
struct Game;

pub fn run() {
    let columns = ["µs a tick", "µs a conflict", "µs an invariant", "µs a query", "MB"];
    table::header("A world of one entity; a failure includes the retry", &columns);
    let mut sim = Simulation::new(Game);
    let hero = sim.spawn(Health(1_000_000));
    measure("before", &mut sim, hero);

    let crowd = Vec::from_iter((0..SPIKE).map(|_| sim.spawn(Health(5))));
    (0..).zip(&crowd).for_each(|(number, &entity)| feed(&mut sim, entity, SPIKE + number));
    sim.tick().unwrap();
    crowd.into_iter().for_each(|entity| sim.destroy(entity));
    sim.tick().unwrap();
    measure("right after the spike", &mut sim, hero);

    let longest = (0..1_000).map(|_| cpu_timed(|| sim.tick().unwrap()).1).fold(0.0, f64::max);
    measure("1,000 ticks later", &mut sim, hero);
    println!("The tick that gave the memory back took {} ms.", figure(longest));
}

fn feed(sim: &mut Simulation, entity: Entity, cell: u32) {
    sim.emit(entity, Go(cell));
    sim.emit(entity, Herb(1));
    sim.emit(entity, Herb(2));
    sim.emit(entity, Water);
}

/// It takes fewer ticks than the simulation waits before it gives memory back.
fn measure(label: &str, sim: &mut Simulation, hero: Entity) {
    const TIMES: u32 = 25;
    let mut microseconds = |work: &dyn Fn(&mut Simulation, u32)| {
        let sample = || cpu_timed(|| (0..TIMES).for_each(|time| work(sim, time))).1;
        figure(median(7, sample) * 1e3 / f64::from(TIMES))
    };
    let fail = |sim: &mut Simulation| assert!(sim.tick().is_err() && sim.tick().is_ok());
    let cells = [
        microseconds(&|sim, time| {
            feed(sim, hero, time);
            sim.tick().unwrap();
        }),
        microseconds(&|sim, time| {
            [time, time + 1].into_iter().for_each(|cell| sim.emit(hero, Go(cell)));
            fail(sim);
        }),
        microseconds(&|sim, _| {
            sim.emit(hero, Hit(i32::MAX / 2));
            fail(sim);
        }),
        microseconds(&|sim, _| assert_eq!(black_box(sim.state()).query::<Entity>().iter().count(), 1)),
        process::resident_megabytes(),
    ];
    table::row(label, &cells);
}
