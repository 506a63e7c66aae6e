//! A rule engine for games.
//!
//! Your program emits *facts*, such as an attack. *Reducers* turn facts into more facts until nothing more follows.
//! Then *committers* write the *outputs*, which are the game's state. That is one *step*, and a tick takes as many
//! steps as its effects need. A rule's signature says all that it reads and emits, so the compiler puts the rules in
//! order, and no result depends on how they are listed.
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
//!
//! # Where to look
//!
//! The [`prelude`] has what most rules need. The repository's `docs` folder has a tutorial and a guide for each topic.
//!
//! | To | See |
//! |---|---|
//! | Declare data | [`#[fact]`](macro@fact), [`#[output]`](macro@output), [`#[event]`](macro@event) |
//! | Turn facts into facts | [`#[reducer]`](macro@reducer), [`#[reduce_when]`](macro@reduce_when), [`#[reduce_batch_when]`](macro@reduce_batch_when) |
//! | Change or drop a fact | [`#[modifier]`](macro@modifier), [`#[veto]`](macro@veto) |
//! | Write and check state | [`#[committer]`](macro@committer), [`#[derived]`](macro@derived), [`#[invariant]`](macro@invariant) |
//! | Read in a rule | [`Facts`], [`Batch`], [`State`], [`StateOf`], [`Previous`], [`Res`], [`Tick`], [`Rng`] |
//! | Act in a rule | [`Emit`], [`Then`], [`Wait`], [`Later`], [`Spawn`], [`Publish`] |
//! | Put rules together | [`#[feature]`](macro@feature), [`register!`], [`#[schema]`](macro@schema), [`Linker`] |
//! | Run a game | [`Simulation`], [`Builder`], [`TickOptions`] |
//! | Find entities | [`query`], [`index`] |
//! | Find out what happened | [`TickReport`], [`failure`], [`explain`] |
//! | Use ready-made rules | [`hierarchy`], [`reservation`], [`process`] |
//!
//! # Terms
//!
//! | Term | Meaning |
//! |---|---|
//! | Host | The program around the rules, which owns the [`Simulation`] |
//! | Input | A fact or an [overwrite](Simulation::overwrite) that the host has queued |
//! | Subject | The entity that a rule runs for |
//! | Trigger | The fact that makes a rule run: the `F` of its `on = F` |
//! | Commit | The end of a successful tick, when its changes become visible to the host |
//! | Mutation | The change of one output of one entity over a whole tick |
//! | Reaction | A [`Mutation`] that comes back as a fact in the next tick |
//! | Root | What started a chain of facts. From oldest to newest: a spawn or an overwrite by the host, an `each_tick` call, a timer or a reaction, and the facts that the host has emitted, in order. |
//! | Stack | The facts that one root has sent through [`Then`], and that have yet to come |
//!
//! # Cargo features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `serde` | Saves, with `Simulation::save` and `load`, and recordings, with the module `history` |
//! | `remote` | The module `remote`, for clients over a network. It turns on `serde`. |
//! | `ffi` | `export!` and the module `ffi`, for hosts in C and C#. It turns on `serde`. |
//! | `inspector` | `Inspector`, which writes a run as one HTML page |
//! | `parallel` | `Threads`, which share the calls of costly rules |
//! | `tracing` | A span of the `tracing` crate for each run of a rule, for profilers |
//! | `bevy` | The module `bevy`, which has a plugin. It turns on `bevy_math`. |
//! | `bevy_math`, `glam` | The math types of those crates as fields, and their vectors as spatial keys |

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
pub use base::{Entity, Value, ValueHasher};
pub use cascade_macros::{
    Named, Value, committer, derived, event, fact, feature, invariant, modifier, output, reduce_batch_when,
    reduce_when, reducer, register, schema, veto,
};
#[cfg(feature = "parallel")]
pub use engine::Threads;
pub use engine::{
    Admission, Blamed, Cause, Guardrail, Guardrails, OnFailure, OnIncomplete, Refusal, TickError, TickOptions,
    TickReport, TickStatus,
};
#[cfg(feature = "inspector")]
pub use inspector::Inspector;
pub use param::{
    Batch, Commit, Emit, Facts, Later, Previous, Publish, Res, Rng, Spawn, StateOf, Then, Tick, Timer, Wait,
};
pub use rand_core;
pub use schema::{
    Bundle, Confine, Destroy, Event, Fact, Feature, LinkError, Linker, Lint, Mutation, MutationRef, Named, Output,
    Prefab, Schema, Site, WaitingStack,
};
#[cfg(feature = "ffi")]
pub use simulation::ffi;
#[cfg(feature = "remote")]
pub use simulation::remote;
pub use simulation::{BuildError, Builder, EventSubscription, OutputId, Simulation, Snapshot, Subscription};
pub use tools::explain;
#[cfg(feature = "serde")]
pub use tools::history;
#[cfg(feature = "serde")]
pub use tools::save::{SaveError, SaveFormat};
pub use world::{Point, Query, Relevance, State};

#[doc(no_inline)]
pub use explain::{Fate, Reason, What, Why};

/// The parts of a [`TickError`]: what went wrong, the facts that led to it, and what was blamed.
pub mod failure {
    #[cfg(feature = "serde")]
    pub use crate::engine::Violation;
    #[doc(no_inline)]
    pub use crate::{Blamed, Cause, TickError};
    pub use crate::{
        engine::{ChainLink, Retry},
        schema::AnyFact,
    };
}

/// Indexes, which find entities by a field of an output. [`Index`](index::Index) has an example.
pub mod index {
    #[doc(no_inline)]
    pub use crate::Point;
    pub use crate::world::{Index, MultiIndex, MultiView, SpatialIndex, SpatialView, UniqueIndex, UniqueView};
}

/// The iterators over facts and mutations, and the key that sorts facts.
pub mod iter {
    pub use crate::{base::Order, param::FactsIter, simulation::Mutations};
}

/// The two arguments of a function that filters the host's inputs. [`Builder::middleware`] has an example.
pub mod middleware {
    pub use crate::simulation::{Input, Next};
}

/// Queries, which find the entities that have certain outputs. [`Query`] has an example.
pub mod query {
    #[doc(no_inline)]
    pub use crate::Query;
    pub use crate::world::{Fetch, NotSingle, Outputs, QueryIter};
}

/// What most rules and a simple host need: `use cascade::prelude::*`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        ArrayVec, Batch, Commit, Destroy, Emit, Entity, Facts, Later, Mutation, Named, Previous, Publish, Res, Rng,
        Simulation, Spawn, State, StateOf, Then, Tick, TickError, Timer, Value, Wait, committer, derived, event, fact,
        invariant, modifier, output, reduce_batch_when, reduce_when, reducer, veto,
    };
}

/// Turns the path of a feature into a value for [`Linker`], as in `feature_of!(combat)`.
#[macro_export]
macro_rules! feature_of {
    ($($segment:ident)::+) => {
        const { $($segment)::+::__CASCADE_FEATURE_OR_ITEM.feature() }
    };
}
