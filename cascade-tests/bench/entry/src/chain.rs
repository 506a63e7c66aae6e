//! `chain`: two reducers and two committers.

use cascade::{TickOptions, prelude::*};
use workloads::{
    Checksum, Engine,
    chain::{self, Chain, Input, Setup, Walls},
};

use crate::host;

#[fact]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct MoveRequested(chain::MoveRequested);
#[fact]
struct MoveCandidate(chain::MoveCandidate);
#[fact]
struct MoveResolved(chain::MoveResolved);
#[fact]
struct MoveBlocked(chain::MoveBlocked);

#[output(affected_by = MoveResolved, policy = latest)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Position(chain::Position);
#[output(affected_by = [MoveResolved, MoveBlocked], policy = latest)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Movement(chain::Movement);

#[reducer(on = MoveRequested)]
fn propose(request: &MoveRequested, at: &Position) -> MoveCandidate {
    MoveCandidate(chain::propose(at.0, request.0))
}

#[reducer(on = MoveCandidate)]
fn collide(candidate: &MoveCandidate, walls: Res<Walls>) -> Result<MoveResolved, MoveBlocked> {
    walls.collide(candidate.0).map(MoveResolved).map_err(MoveBlocked)
}

#[committer]
fn place(moved: &MoveResolved) -> Position {
    Position(chain::Position::resolved(moved.0))
}

#[committer]
fn track(moved: Option<&MoveResolved>, blocked: Option<&MoveBlocked>) -> Commit<Movement> {
    match (moved, blocked) {
        (Some(moved), _) => Commit::Set(Movement(chain::Movement::resolved(moved.0))),
        (_, Some(blocked)) => Commit::Set(Movement(chain::Movement::blocked(blocked.0))),
        (None, None) => Commit::Keep,
    }
}

#[cascade::schema(propose, collide, place, track)]
pub(crate) struct Game;

pub struct Entry {
    pub(crate) sim: Simulation,
    options: TickOptions,
}

impl Entry {
    /// Every tick must still commit in one call.
    pub fn with_options(setup: &Setup, options: TickOptions) -> Self {
        let sim = Simulation::builder(Game).resource(setup.walls.clone()).build().unwrap();
        let bundles = setup.positions.iter().map(|&at| (Position(at), Movement(chain::Movement::IDLE)));
        Self { sim: host::populate(sim, bundles), options }
    }
}

impl Engine<Chain> for Entry {
    fn new(setup: &Setup) -> Self {
        Self::with_options(setup, TickOptions::new())
    }

    fn tick(&mut self, inputs: &[Input]) -> Checksum {
        let (sim, mut sum) = (&mut self.sim, Checksum::default());
        for input in inputs {
            sim.emit(host::handle(input.entity), MoveRequested(input.request));
        }
        sim.tick_with(&self.options).unwrap();
        host::changes::<Position>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        host::changes::<Movement>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        sum
    }
}
