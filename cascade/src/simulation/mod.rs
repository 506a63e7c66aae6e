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

/// A running game: its entities, their state, and the rules that change it.
///
/// The host [spawns](Self::spawn) entities, [emits](Self::emit) facts on them, calls
/// [`tick`](Self::tick), and reads the [mutations](Self::mutations) and [events](Self::events).
/// The [crate's front page](crate) has a whole program.
///
/// | To | Call |
/// |---|---|
/// | Build one | [`new`](Self::new), [`builder`](Self::builder) |
/// | Give inputs | [`spawn`](Self::spawn), [`spawn_prefab`](Self::spawn_prefab), [`emit`](Self::emit), [`emit_all`](Self::emit_all), [`destroy`](Self::destroy), [`overwrite`](Self::overwrite), [`set_relevance`](Self::set_relevance) |
/// | Run a tick | [`tick`](Self::tick), [`tick_with`](Self::tick_with), [`is_suspended`](Self::is_suspended) |
/// | Read the state | [`get`](Self::get), [`is_alive`](Self::is_alive), [`state`](Self::state), [`tick_number`](Self::tick_number), [`waiting`](Self::waiting), [`relevance`](Self::relevance) |
/// | Read what has changed | [`mutations`](Self::mutations), [`events`](Self::events), [`destroyed`](Self::destroyed), [`changed_outputs`](Self::changed_outputs), [`subscribe`](Self::subscribe), [`subscribe_events`](Self::subscribe_events) |
/// | Use timers | [`after`](Self::after), [`cancel`](Self::cancel), [`due`](Self::due) |
/// | Use resources | [`resource`](Self::resource), [`resource_mut`](Self::resource_mut), [`resource_make_mut`](Self::resource_make_mut), [`set_resource`](Self::set_resource) |
/// | Try things out | [`fork`](Self::fork), [`speculate`](Self::speculate), [`reseed`](Self::reseed) |
/// | Roll back | [`snapshot`](Self::snapshot), [`restore`](Self::restore), [`state_hash`](Self::state_hash) |
/// | Debug | [`set_tracing`](Self::set_tracing), [`why`](Self::why), [`why_not`](Self::why_not), [`facts`](Self::facts), [`rule_costs`](Self::rule_costs), [`all_mutations`](Self::all_mutations), [`all_events`](Self::all_events) |
#[cfg_attr(
    feature = "serde",
    doc = " | Save and record, with the Cargo feature `serde` | [`save`](Self::save), [`load`](Self::load), [`record`](Self::record), [`compare`](Self::compare) |"
)]
///
/// Methods such as `spawn` and `emit` panic if the simulation refuses them, for instance because the schema does not
/// know a type. Their `try_` forms return the [`Refusal`] instead.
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
    /// The relevances that the host set while a tick was under way. They apply to the next tick.
    later_relevances: Vec<(Entity, Relevance)>,
    /// How often a restore, a load or a copy has changed the state.
    jumps: u64,
    /// Where this simulation's speculations run. The first speculation creates it.
    stage: Option<Box<speculation::Stage>>,
    /// Present while this simulation is itself a speculation, with a borrowed world.
    loan: Option<Box<speculation::Loan>>,
    #[cfg(feature = "bevy")]
    jump_log: jumps::JumpLog,
}

static_assertions::assert_impl_all!(Simulation: Send);
static_assertions::assert_impl_all!(TickError: Send, Sync);

impl Simulation {
    /// Builds a simulation with the default settings, for a schema whose rules take no resources.
    ///
    /// # Panics
    ///
    /// With the text of the [`BuildError`], if the simulation cannot be built. The usual reason is that a rule takes a
    /// [`Res<T>`](crate::Res), which only the [`builder`](Self::builder) can supply.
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

    /// The schema that this simulation runs.
    pub fn schema(&self) -> &Schema {
        &self.world.schema
    }

    /// The number of the next tick. Ticks are numbered from 0, so this is also how many have committed.
    pub fn tick_number(&self) -> u64 {
        self.world.tick
    }

    /// The committed state, for queries and indexes. It is the same type that rules take.
    #[inline]
    pub fn state(&self) -> State<'_> {
        State { world: &self.world }
    }

    /// The entity's committed `S`, if it is alive and has one.
    #[inline]
    pub fn get<S: Output>(&self, entity: Entity) -> Option<&S> {
        self.state().get(entity)
    }

    /// Whether the entity has been spawned, and no committed tick has destroyed it.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.state().is_alive(entity)
    }

    /// Fails if a tick has begun. For calls that need the world and the queue as they are between ticks.
    fn check_between_ticks(&self) -> Result<(), Refusal> {
        if self.queue.is_sealed() { Err(Refusal::Unfinished) } else { Ok(()) }
    }

    /// Fails if a tick is suspended. For calls that would change the world under that tick.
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
