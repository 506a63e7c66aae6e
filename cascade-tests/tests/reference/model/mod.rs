//! A naive evaluator, written from the contract and not from the engine.
//!
//! It runs one call at a time, keeps every fact in one list, and copies the world to commit. Where
//! the contract leaves a choice to the engine, the model is told the choice and checks that it is
//! allowed: the handles of new entities, the order of one output's mutations, the order of a join's
//! or committer's events that have one root, and which of several faults is reported first. The other
//! unspecified orders it takes at random, and the games must not depend on them.

mod attempt;
mod call;
mod data;
mod facts;
mod outcome;
mod param;
mod roots;
mod rule;
mod schedule;
mod unspecified;
mod world;

pub use attempt::{Attempt, Births, Counts, Event, Fault, FaultKind};
pub use data::{Datum, Kind, Mutation, Policy, Type, Value, type_of};
pub use outcome::Refused;
pub use roots::{Root, Roots};
pub use rule::Rule;
pub use schedule::Schedule;
pub use world::{Change, Outputs, Weather, World};

/// Stands in for `cascade::prelude`.
pub mod prelude {
    pub use cascade::{ArrayVec, Commit, Destroy, Entity, Res, Tick};

    pub use super::{
        data::{Mutation, type_of},
        outcome::Outcome,
        param::{Batch, Emit, Facts, Later, Param, Publish, Spawn, State, StateOf},
        rule::{Role, Rule},
    };
}
