//! Many faults that share a root, a key or facts, or follow from one another.

use std::panic;

use cascade::{OnFailure, OnIncomplete, TickOptions, TickStatus, prelude::*};

use super::{case, isolate};
use crate::{clock::cpu_timed, process::Case};

const SIZE: u32 = 10_000;

pub const CASES: &[Case] = &[
    case!("all claim one key", SIZE, claim_one_key),
    case!("a bad each_tick call each", SIZE, rot),
    case!("one input, a fault each", SIZE, flood),
    case!("failing calls that see all", SIZE, fail_on_seeing_all),
    case!("each refusal causes the next", SIZE, shift_keys),
    case!("each fault hides the next", SIZE, overdraw),
    case!("each undone spawn fails the next", SIZE, topple),
    case!("late frames, a fault each", SIZE, |size| catch_up(size, |_| 1)),
    case!("late frames, half with a fault", SIZE, |size| catch_up(size, |frame| frame % 2)),
    case!("&F of a large bag", SIZE, read_one_of_a_bag),
];

#[cascade::feature]
mod game {
    use super::*;

    #[output]
    pub struct Cell(#[index(unique)] pub u32);

    #[fact]
    pub struct Go(pub u32);

    #[committer]
    fn go(go: &Go) -> Cell {
        Cell(go.0)
    }

    #[output]
    pub struct Health(pub i64);

    #[fact(bag)]
    pub struct Hit(pub u32);

    #[committer]
    fn wound(health: &Health, hits: Facts<Hit>) -> Health {
        Health(health.0 - hits.iter().map(|hit| i64::from(hit.0)).sum::<i64>())
    }

    #[invariant]
    fn is_not_negative(health: &Health) -> bool {
        health.0 >= 0
    }

    #[output]
    pub struct Rotting;

    #[reducer(each_tick)]
    fn decay(_: &Rotting) -> Hit {
        Hit(1)
    }

    #[output]
    pub struct Next(pub Entity);

    #[output]
    pub struct LeansOn(pub Entity);

    #[invariant]
    fn is_supported(leans_on: &LeansOn, others: StateOf<LeansOn>) -> bool {
        others.has(leans_on.0)
    }

    #[fact(set)]
    pub struct Fire;

    #[reducer(on = Fire)]
    fn spread(next: Option<&Next>, fire: Emit<Fire>) -> Hit {
        next.inspect(|next| fire.emit(next.0, Fire));
        Hit(1)
    }

    #[fact(bag)]
    pub struct Coin;

    #[fact(bag)]
    pub struct Count;

    #[reducer(on = Count)]
    fn count(_: Facts<Coin>) {
        // Unlike `panic!`, this prints nothing.
        panic::resume_unwind(Box::new("a bug"));
    }

    #[fact(bag)]
    pub struct Glance;

    #[reducer(on = Glance)]
    fn glance(_: &Coin) {}

    #[output]
    pub struct Gold(pub u32);

    #[fact(bag)]
    pub struct Pay(pub u32);

    #[committer]
    fn pay(gold: &Gold, payments: Facts<Pay>) -> Result<Gold, &'static str> {
        payments.iter().try_fold(gold.0, |left, pay| left.checked_sub(pay.0)).map(Gold).ok_or("too dear")
    }
}
use game::*;

#[cascade::schema(game)]
struct Game;

/// A game with the published entities that `spawn` makes of the numbers below `size`.
fn populate(size: u32, mut spawn: impl FnMut(&mut Simulation, u32) -> Entity) -> (Simulation, Vec<Entity>) {
    let mut sim = Simulation::new(Game);
    let entities = (0..size).map(|number| spawn(&mut sim, number)).collect();
    sim.tick().unwrap();
    (sim, entities)
}

fn claim_one_key(size: u32) -> f64 {
    let (mut sim, entities) = populate(size, |sim, number| sim.spawn(Cell(number + 1)));
    sim.emit_all(entities.into_iter().map(|entity| (entity, Go(0))));
    isolate(&mut sim, size - 1)
}

fn rot(size: u32) -> f64 {
    let mut sim = Simulation::new(Game);
    (0..size).for_each(|_| _ = sim.spawn((Health(0), Rotting)));
    isolate(&mut sim, size)
}

/// Fire runs down a corridor, and each cell breaks the invariant.
fn flood(size: u32) -> f64 {
    let mut sim = Simulation::new(Game);
    let end = sim.spawn(Health(0));
    let start = (1..size).fold(end, |next, _| sim.spawn((Health(0), Next(next))));
    sim.tick().unwrap();
    sim.emit(start, Fire);
    isolate(&mut sim, 1)
}

fn fail_on_seeing_all(size: u32) -> f64 {
    let mut sim = Simulation::new(Game);
    for _ in 0..size {
        sim.emit(Entity::GLOBAL, Coin);
        sim.emit(Entity::GLOBAL, Count);
    }
    isolate(&mut sim, size)
}

/// Each steps into the cell of the next, and the last does not move.
fn shift_keys(size: u32) -> f64 {
    let (mut sim, entities) = populate(size + 1, |sim, number| sim.spawn(Cell(number)));
    sim.emit_all(entities.into_iter().zip((1..=size).map(Go)));
    isolate(&mut sim, size)
}

/// The committer stops at the first payment that is too dear, and all are.
fn overdraw(size: u32) -> f64 {
    let (mut sim, entities) = populate(1, |sim, _| sim.spawn(Gold(0)));
    (0..size).for_each(|_| sim.emit(entities[0], Pay(1)));
    isolate(&mut sim, size)
}

/// Each spawn leans on the one before, and the first on nothing.
fn topple(size: u32) -> f64 {
    let mut sim = Simulation::new(Game);
    (0..size).fold(Entity::GLOBAL, |last, _| sim.spawn(LeansOn(last)));
    isolate(&mut sim, size)
}

/// Each frame pays its `price` with no gold, while ticks are rolled back.
fn catch_up(frames: u32, price: fn(u32) -> u32) -> f64 {
    let (mut sim, entities) = populate(1, |sim, _| sim.spawn(Gold(0)));
    let stall = TickOptions::new().work_budget(1).on_incomplete(OnIncomplete::RollBack);
    (0..100).for_each(|_| sim.emit(entities[0], Hit(0)));
    for frame in 0..frames {
        sim.emit(entities[0], Pay(price(frame)));
        assert_eq!(sim.tick_with(&stall).unwrap().status, TickStatus::RolledBack);
    }
    let (options, mut blamed) = (TickOptions::new().on_failure(OnFailure::Isolate), 0);
    let ((), ms) = cpu_timed(|| {
        loop {
            let report = sim.tick_with(&options).unwrap();
            blamed += report.failures.iter().map(|failure| failure.blamed().len() as u32).sum::<u32>();
            if report.backlog == 0 {
                break;
            }
        }
    });
    assert_eq!(blamed, (0..frames).map(price).sum::<u32>());
    ms
}

fn read_one_of_a_bag(size: u32) -> f64 {
    let mut sim = Simulation::new(Game);
    for _ in 0..size {
        sim.emit(Entity::GLOBAL, Coin);
        sim.emit(Entity::GLOBAL, Glance);
    }
    isolate(&mut sim, 0)
}
