//! A rule engine for games.
//!
//! Facts trigger pure reducers until nothing more follows, and then committers write the outputs.
//! That is one step, and a tick takes as many as its effects need. The host reads typed
//! mutations. A rule's signature says all that it reads and emits, so the compiler orders the rules
//! and no result depends on how they are listed.
//!
//! ```
//! use cascade::prelude::*;
//!
//! #[cascade::feature]
//! mod combat {
//!     use cascade::prelude::*;
//!
//!     #[fact(bag)]
//!     pub struct Attack {
//!         pub target: Entity,
//!         pub power: u32,
//!     }
//!
//!     #[fact(bag)]
//!     pub struct Damage(pub u32);
//!
//!     #[output]
//!     pub struct Health(pub u32);
//!
//!     #[reducer(on = Attack)]
//!     fn strike(attack: &Attack, damage: Emit<Damage>) {
//!         damage.emit(attack.target, Damage(attack.power));
//!     }
//!
//!     #[committer(on = Damage)]
//!     fn wound(health: &mut Health, damage: &Damage) {
//!         health.0 = health.0.saturating_sub(damage.0);
//!     }
//! }
//!
//! #[cascade::schema(combat)]
//! struct Game;
//!
//! fn main() -> Result<(), cascade::TickError> {
//!     use combat::{Attack, Health};
//!
//!     let mut sim = Simulation::new(Game);
//!     let (hero, troll) = (sim.spawn(Health(20)), sim.spawn(Health(30)));
//!     sim.emit(hero, Attack { target: troll, power: 7 });
//!     sim.tick()?;
//!     assert_eq!(sim.get::<Health>(troll).map(|health| health.0), Some(23));
//!     Ok(())
//! }
//! ```

// The macros name the crate, also in its own declarations.
extern crate self as cascade;

// The layers. Each uses only those before it.
mod base;

mod storage;

mod schema;

mod world;

mod facts;

mod param;

mod engine;

mod tools;

mod simulation;

#[cfg(feature = "inspector")]
mod inspector;

// A rule's path orders it and seeds its `Rng`, so these stay modules of the root.
#[path = "features/hierarchy.rs"]
pub mod hierarchy;
#[path = "features/process/mod.rs"]
pub mod process;
#[path = "features/reservation/mod.rs"]
pub mod reservation;

#[cfg(feature = "bevy")]
pub mod bevy;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use arrayvec::ArrayVec;
pub use base::{Entity, Order, Value, ValueHasher};
pub use cascade_macros::{
    Named, Value, committer, derived, event, fact, feature, invariant, modifier, output, reduce_batch_when,
    reduce_when, reducer, register, schema, veto,
};
pub use engine::Refusal;
#[cfg(feature = "parallel")]
pub use engine::Threads;
#[cfg(feature = "serde")]
pub use engine::Violation;
pub use engine::{Admission, Guardrail, Guardrails, OnFailure, OnIncomplete, TickOptions, TickReport, TickStatus};
pub use engine::{Blamed, Cause, ChainLink, Retry, TickError};
#[cfg(feature = "inspector")]
pub use inspector::Inspector;
pub use param::{
    Batch, Commit, Emit, Facts, FactsIter, Later, Previous, Publish, Res, Rng, Spawn, StateOf, Then, Tick, Timer, Wait,
};
pub use rand_core;
pub use schema::{
    AnyFact, Bundle, Confine, Destroy, Event, Fact, Feature, LinkError, Linker, Lint, Mutation, MutationRef, Named,
    Output, Prefab, Schema, Site, WaitingStack,
};
#[cfg(feature = "ffi")]
pub use simulation::ffi;
#[cfg(feature = "remote")]
pub use simulation::remote;
pub use simulation::{
    BuildError, Builder, EventSubscription, Input, Mutations, Next, OutputId, Simulation, Snapshot, Subscription,
};
pub use tools::explain::{
    AnyEvent, AnyMutation, AnyValue, Fate, Reason, RuleCost, Source, Unexplained, What, Why, WhyNot,
};
#[cfg(feature = "serde")]
pub use tools::history;
#[cfg(feature = "serde")]
pub use tools::save::{SaveError, SaveFormat};
pub use world::{
    Fetch, Index, MultiIndex, MultiView, NotSingle, Outputs, Point, Query, QueryIter, Relevance, SpatialIndex,
    SpatialView, State, UniqueIndex, UniqueView,
};

/// What a feature and a simple host need: `use cascade::prelude::*`.
pub mod prelude {
    pub use crate::{
        ArrayVec, Batch, Commit, Destroy, Emit, Entity, Facts, Later, Mutation, Named, Previous, Publish, Res, Rng,
        Simulation, Spawn, State, StateOf, Then, Tick, TickError, Timer, Value, Wait, committer, derived, event, fact,
        invariant, modifier, output, reduce_batch_when, reduce_when, reducer, veto,
    };
}

/// The feature at a path, as a value for [`Linker`].
#[macro_export]
macro_rules! feature_of {
    ($($segment:ident)::+) => {
        const { $($segment)::+::__CASCADE_FEATURE_OR_ITEM.feature() }
    };
}
