//! What the host calls.

mod builder;
mod explaining;
#[cfg(feature = "ffi")]
pub mod ffi;
mod fork;
mod hash;
mod input;
#[cfg(feature = "bevy")]
mod jumps;
mod memory;
mod middleware;
mod output;
mod overwrite;
#[cfg(feature = "serde")]
mod playback;
#[cfg(feature = "serde")]
mod recording;
#[cfg(feature = "remote")]
pub mod remote;
mod resources;
#[cfg(feature = "serde")]
mod saves;
mod snapshot;
mod speculation;
mod subscribers;
mod subscription;
mod ticking;
mod timers;

pub use builder::{BuildError, Builder};
#[cfg(feature = "bevy")]
pub(crate) use jumps::{Follower, Jump};
pub use middleware::{Input, Next};
pub use output::{Mutations, OutputId};
pub use snapshot::Snapshot;
pub use subscription::{EventSubscription, Subscription};

use std::fmt;

use crate::{
    Entity, Output, Refusal, Relevance, Schema, State, TickError,
    engine::{Engine, Queue, or_panic},
    schema::TypeInfo,
    world::{Published, World},
};

/// A world and its rules.
///
/// The host [spawns](Self::spawn) entities, [emits](Self::emit) facts on them, calls
/// [`tick`](Self::tick), and reads the [mutations](Self::mutations) and [events](Self::events).
/// The [crate's front page](crate) has a whole program.
pub struct Simulation {
    /// Boxed, so that a speculation can borrow it cheaply.
    world: Box<World>,
    queue: Queue,
    engine: Engine,
    published: Published,
    subscribers: subscribers::Subscribers,
    middleware: Vec<middleware::Middleware>,
    snapshots: snapshot::Snapshots,
    #[cfg(feature = "serde")]
    catalog: std::sync::Arc<crate::tools::save::Catalog>,
    #[cfg(feature = "serde")]
    recorder: Option<Box<crate::tools::history::Recorder>>,
    /// A small input, on its way from `emit` to the queue.
    word: Option<crate::storage::Word<crate::schema::TypeInfo>>,
    /// Given while a tick was under way, and so for the next.
    later_relevances: Vec<(Entity, Relevance)>,
    /// How often a restore, a load or a copy has changed the state.
    jumps: u64,
    /// Where its speculations run, once it has had one.
    stage: Option<Box<speculation::Stage>>,
    /// Present while it is a speculation itself.
    loan: Option<Box<speculation::Loan>>,
    #[cfg(feature = "bevy")]
    jump_log: jumps::JumpLog,
}

static_assertions::assert_impl_all!(Simulation: Send);
static_assertions::assert_impl_all!(TickError: Send, Sync);

impl Simulation {
    /// A simulation of a schema that needs no resources.
    ///
    /// # Panics
    ///
    /// If a rule takes a resource: use [`builder`](Self::builder) then.
    #[track_caller]
    pub fn new(schema: impl Into<Schema>) -> Self {
        match Self::builder(schema).build() {
            Ok(simulation) => simulation,
            Err(error) => panic!("{error}"),
        }
    }

    /// Starts to build a simulation of a `#[cascade::schema]` struct, or of a linked [`Schema`].
    pub fn builder(schema: impl Into<Schema>) -> Builder {
        Builder::new(schema.into())
    }

    fn from_parts(
        world: World,
        engine: Engine,
        #[cfg(feature = "serde")] catalog: std::sync::Arc<crate::tools::save::Catalog>,
    ) -> Self {
        Self {
            queue: Queue::new(&world.schema, engine.guardrails().queued_inputs),
            engine,
            published: Published::new(&world.schema),
            world: Box::new(world),
            subscribers: subscribers::Subscribers::default(),
            middleware: Vec::new(),
            snapshots: snapshot::Snapshots::default(),
            #[cfg(feature = "serde")]
            catalog,
            #[cfg(feature = "serde")]
            recorder: None,
            word: None,
            later_relevances: Vec::new(),
            jumps: 0,
            stage: None,
            loan: None,
            #[cfg(feature = "bevy")]
            jump_log: jumps::JumpLog::default(),
        }
    }

    /// The linked rules.
    pub fn schema(&self) -> &Schema {
        &self.world.schema
    }

    /// The number of the next tick: how many have committed.
    pub fn tick_number(&self) -> u64 {
        self.world.tick
    }

    /// The committed state, as rules see it.
    #[inline]
    pub fn state(&self) -> State<'_> {
        State { world: &self.world }
    }

    /// The entity's committed `S`, if it is alive and has one.
    #[inline]
    pub fn get<S: Output>(&self, entity: Entity) -> Option<&S> {
        self.state().get(entity)
    }

    /// Whether the entity has been spawned, and no commit has destroyed it.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.state().is_alive(entity)
    }

    /// Refuses what needs the world and the queue as they are between ticks.
    fn check_between_ticks(&self) -> Result<(), Refusal> {
        if self.queue.is_sealed() { Err(Refusal::Unfinished) } else { Ok(()) }
    }

    /// Refuses what would change the world under a suspended tick.
    fn check_not_suspended(&self) -> Result<(), Refusal> {
        if self.engine.is_suspended() { Err(Refusal::Suspended) } else { Ok(()) }
    }

    /// The number of a type among those of its kind. Panics if the schema does not know it.
    #[inline]
    #[track_caller]
    fn number_of(&self, info: &TypeInfo) -> usize {
        let Some(number) = self.world.schema.number_of(info) else { refuse_unknown(info) };
        number
    }
}

#[cold]
#[track_caller]
fn refuse_unknown(info: &TypeInfo) -> ! {
    panic!("{}", Refusal::unknown(info))
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut simulation = f.debug_struct("Simulation");
        simulation.field("tick", &self.world.tick).field("entities", &self.world.entities.len()).finish_non_exhaustive()
    }
}
