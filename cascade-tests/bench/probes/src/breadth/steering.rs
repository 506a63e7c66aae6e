//! Float facts with three producers, `unless`, a veto and a commit by priority.

use cascade::prelude::*;
use fastrand::Rng;

use super::Game;

#[fact]
struct Sighted([f32; 2]);

#[fact]
struct Stunned;

#[fact]
struct Steer {
    #[priority]
    urgency: u8,
    toward: [f32; 2],
}

#[output(affected_by = Steer, policy = priority)]
struct Position([f32; 2]);

#[reducer(on = Sighted)]
fn wander(at: &Position) -> Steer {
    Steer { urgency: 0, toward: at.0.map(|at| (at + 0.25) % 1.0) }
}

#[reducer(on = Sighted, unless = Stunned)]
fn chase(sighted: &Sighted, at: &Position) -> Steer {
    Steer { urgency: 1, toward: [0, 1].map(|axis| at.0[axis].midpoint(sighted.0[axis])) }
}

#[reducer(on = Sighted, unless = Stunned)]
fn flee(sighted: &Sighted, at: &Position) -> Option<Steer> {
    let away = [0, 1].map(|axis| at.0[axis] - sighted.0[axis]);
    (away[0].abs() < 0.2).then(|| Steer { urgency: 2, toward: [0, 1].map(|axis| at.0[axis] + away[axis]) })
}

#[veto(Steer)]
fn stay_on_the_map(steer: &Steer) -> bool {
    steer.toward.iter().any(|at| !(0.0..=1.0).contains(at))
}

#[committer]
fn steer(steer: &Steer) -> Position {
    Position(steer.toward)
}

#[cascade::schema(wander, chase, flee, stay_on_the_map, steer)]
struct Rules;

pub struct Steering(Simulation);

impl Game for Steering {
    const NAME: &str = "steering";

    fn new() -> Self {
        Self(Simulation::new(Rules))
    }

    fn sim(&mut self) -> &mut Simulation {
        &mut self.0
    }

    fn spawn(&mut self, rng: &mut Rng) -> Entity {
        self.0.spawn(Position([rng.f32(), rng.f32()]))
    }

    fn play(&mut self, entities: &[Entity], rng: &mut Rng) -> u64 {
        for &entity in entities {
            self.0.emit(entity, Sighted([rng.f32(), rng.f32()]));
            if rng.u8(..10) == 0 {
                self.0.emit(entity, Stunned);
            }
        }
        let report = self.0.tick().unwrap();
        let is_on_the_map = |position: &Position| position.0.iter().all(|at| (0.0..=1.0).contains(at));
        let moved = self.0.mutations::<Position>().filter(|change| change.next().is_some_and(is_on_the_map));
        assert_eq!(moved.count(), entities.len());
        report.accepted
    }
}
