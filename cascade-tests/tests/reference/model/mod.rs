//! A naive evaluator, written from the contract and not from the engine.
//!
//! It runs one call at a time, keeps every fact in one list, and copies the world in each step. Where
//! the contract leaves a choice to the engine, the model is told the choice and checks that it is
//! allowed: the handles of new entities and timers, the order of one output's mutations, the order of
//! events that the contract does not order, which roots are blamed, and after which frame a tick
//! ends. The other unspecified orders it takes at random, and the games must not depend on them.

mod admission;
mod attempt;
mod call;
mod changes;
mod checks;
mod data;
mod edited;
mod facts;
mod fault;
mod index;
mod outcome;
mod param;
mod rng;
mod roots;
mod rule;
mod schedule;
mod stacks;
mod state;
mod timers;
mod unspecified;
mod world;
mod writes;

pub use admission::{ADMISSION_ORDERS, Input, InputBudget};
pub use attempt::{Attempt, Counts, Event, NewHandles};
pub use data::{Datum, Kind, Mutation, Policy, Type, Value, type_of};
pub use fault::{Fault, FaultKind, Site};
pub use index::{Key, unique_keys};
pub use outcome::Refused;
pub use roots::{Root, Roots};
pub use rule::Rule;
pub use schedule::Schedule;
pub use stacks::{Item, WaitingStack};
pub use state::State;
pub use world::{Change, Decisions, Outputs, Weather, World};

/// Stands in for `cascade::prelude`.
pub mod prelude {
    pub use cascade::{ArrayVec, Commit, Destroy, Entity, Res, Tick};

    pub use super::{
        data::{Mutation, type_of},
        edited::Edited,
        outcome::Outcome,
        param::{Batch, Emit, Facts, Param, Publish, Spawn},
        rng::Rng,
        rule::{Role, Rule},
        stacks::{Then, Wait},
        state::{Previous, State, StateOf},
        timers::Later,
    };
}
