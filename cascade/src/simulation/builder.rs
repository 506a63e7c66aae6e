//! Builds a simulation.

use std::{error::Error, fmt, sync::Arc};

use super::{Refusal, Simulation, middleware::Middleware};
use crate::{
    Bundle, Entity, Fact, Guardrail, Guardrails, Output, Schema, Site,
    engine::{Engine, Room},
    schema::{TypeInfo, confused_type},
    world::{Resource, Resources, World},
};

type Setup = Box<dyn FnOnce(&mut Simulation) -> Result<(), Refusal>>;

/// Gathers what a [`Simulation`] needs besides its schema. [`Simulation::builder`] makes one.
#[must_use]
pub struct Builder {
    schema: Schema,
    resources: Vec<Resource>,
    guardrails: Guardrails,
    globals: Vec<Setup>,
    reserved: Reserved,
    seed: u64,
    is_tracing: bool,
    #[cfg(feature = "parallel")]
    threads: Option<crate::Threads>,
    pub(super) middleware: Vec<Middleware>,
    #[cfg(feature = "serde")]
    pub(super) catalog: crate::tools::save::Catalog,
}

/// A [`Room`] whose types have yet to be looked up.
#[derive(Default)]
struct Reserved {
    entities: u32,
    facts: Vec<(&'static TypeInfo, u32)>,
    mutations: Vec<(&'static TypeInfo, u32)>,
}

impl Reserved {
    /// Looks up the types, and caps each count at its guardrail, since no tick can use more.
    fn into_room(self, schema: &Schema, limits: &Guardrails) -> Result<Room, Refusal> {
        let look_up = |counts: Vec<(&TypeInfo, u32)>, most: u32| {
            let look_up = |(info, count): (&TypeInfo, u32)| match schema.number_of(info) {
                Some(number) => Ok((number, count.min(most) as usize)),
                None => Err(Refusal::unknown(info)),
            };
            counts.into_iter().map(look_up).collect::<Result<_, _>>()
        };
        Ok(Room {
            entities: self.entities.min(limits.entities) as usize,
            facts: look_up(self.facts, limits.facts)?,
            mutations: look_up(self.mutations, limits.entities)?,
        })
    }
}

impl Builder {
    pub(super) fn new(schema: Schema) -> Self {
        Self {
            schema,
            resources: Vec::new(),
            guardrails: Guardrails::default(),
            globals: Vec::new(),
            reserved: Reserved::default(),
            seed: 0,
            is_tracing: false,
            #[cfg(feature = "parallel")]
            threads: None,
            middleware: Vec::new(),
            #[cfg(feature = "serde")]
            catalog: crate::tools::save::Catalog::default(),
        }
    }

    /// Supplies a value that rules can take as [`Res<T>`](crate::Res). It replaces any earlier `T`.
    pub fn resource<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        self.resources.retain(|resource| !resource.is::<T>());
        self.resources.push(Arc::new(value));
        self
    }

    /// Sets the limits that turn a runaway tick into an error.
    pub fn guardrails(self, guardrails: Guardrails) -> Self {
        Self { guardrails, ..self }
    }

    /// Allocates a tick's working memory for a world of `count` entities now, so that no tick has to.
    ///
    /// Reserving changes no result, and sets no limit. The simulation never gives the memory back, and its forks do not
    /// inherit it. The same holds for [`reserve_facts`](Self::reserve_facts) and
    /// [`reserve_mutations`](Self::reserve_mutations).
    pub fn reserve_entities(mut self, count: u32) -> Self {
        self.reserved.entities = count;
        self
    }

    /// Allocates the memory for `count` facts of type `F` in one step, inputs included. If the schema does not know
    /// `F`, [`build`](Self::build) returns [`BuildError::Reserve`].
    pub fn reserve_facts<F: Fact>(mut self, count: u32) -> Self {
        self.reserved.facts.push((F::INFO, count));
        self
    }

    /// Allocates the memory for `count` changed values of `S` in one tick. If the schema does not know `S`,
    /// [`build`](Self::build) returns [`BuildError::Reserve`].
    pub fn reserve_mutations<S: Output>(mut self, count: u32) -> Self {
        self.reserved.mutations.push((S::INFO, count));
        self
    }

    /// Sets the seed of every [`Rng`](crate::Rng) that a rule takes as a parameter. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Turns on [tracing](Simulation::set_tracing), which explanations need. The default is off.
    pub fn tracing(self, is_tracing: bool) -> Self {
        Self { is_tracing, ..self }
    }

    /// Shares the calls of costly rules among `threads`, which changes no result. The default is
    /// to use only the thread that calls `tick`.
    ///
    /// To learn which rules are costly, the simulation then reads the clock now and again.
    #[cfg(feature = "parallel")]
    pub fn threads(self, threads: crate::Threads) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Gives [`Entity::GLOBAL`] the outputs that it is born with.
    pub fn global(mut self, bundle: impl Bundle + 'static) -> Self {
        self.globals.push(Box::new(|simulation| simulation.give(bundle, Some(Entity::GLOBAL)).map(drop)));
        self
    }

    /// Checks the settings against the schema, and builds the simulation.
    ///
    /// # Errors
    ///
    /// See [`BuildError`].
    pub fn build(self) -> Result<Simulation, BuildError> {
        let Self { schema, resources, guardrails, globals, reserved, seed, is_tracing, middleware, .. } = self;
        if let Some((&rule, &declaration)) = confused_type(&schema) {
            return Err(BuildError::ConfusedType { rule, declaration });
        }
        if let Some((&output, &required)) = required_derived(&schema) {
            return Err(BuildError::RequiresDerived { output, required });
        }
        if let Some(guardrail) = guardrails.out_of_range() {
            return Err(BuildError::GuardrailOutOfRange(guardrail));
        }
        let resources = Resources::new(&schema, resources)
            .map_err(|(rule, resource)| BuildError::MissingResource { rule, resource })?;
        let room = reserved.into_room(&schema, &guardrails).map_err(BuildError::Reserve)?;
        let world = World::new(schema, resources, seed);
        let engine = Engine::new(&world, guardrails);
        let mut simulation = Simulation::from_parts(
            world,
            engine,
            #[cfg(feature = "serde")]
            Arc::new(self.catalog),
        );
        simulation.engine.reserve(room, &mut simulation.published);
        simulation.middleware = middleware;
        if !simulation.middleware.is_empty() {
            simulation.queue.guard();
        }
        #[cfg(feature = "parallel")]
        if let Some(threads) = self.threads {
            simulation.engine.use_threads(&simulation.world, threads);
        }
        simulation.set_tracing(is_tracing);
        globals.into_iter().try_for_each(|give| give(&mut simulation)).map_err(BuildError::Global)?;
        Ok(simulation)
    }
}

/// Finds an output that is not derived but requires a derived one, and returns the sites of both. The linker cannot
/// check this, since it cannot see `requires`.
fn required_derived(schema: &Schema) -> Option<(&'static Site, &'static Site)> {
    let is_derived = |info| schema.number_of(info).is_some_and(|output| schema.is_derived(output as u32));
    let mut given = schema.outputs().iter().map(|output| output.info).filter(|&info| !is_derived(info));
    given.find_map(|info| Some((info.site(), info.required().find(|&required| is_derived(required))?.site())))
}

/// Why a simulation could not be built. `{:?}` prints the same text as `{}`.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuildError {
    /// A rule takes a `Res<T>`, and the builder was given no `T`.
    MissingResource {
        /// The rule.
        rule: Site,
        /// The name of `T`.
        resource: &'static str,
    },
    /// Two different types have the same path, line and crate version, so the linker took them for one.
    ConfusedType {
        /// A rule that uses one of them.
        rule: Site,
        /// Where they are declared.
        declaration: Site,
    },
    /// An output that is not derived `requires` a derived one. No entity could be spawned or loaded with both.
    RequiresDerived {
        /// The declaration with the `requires`.
        output: Site,
        /// The declaration of the derived output.
        required: Site,
    },
    /// This guardrail's limit is 0, or is above [`Guardrails::MAX`]. Only `bytes` may be higher.
    GuardrailOutOfRange(Guardrail),
    /// The bundle given to [`Builder::global`] was refused.
    Global(Refusal),
    /// Memory was reserved for a type that the schema does not know.
    Reserve(Refusal),
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingResource { rule, resource } => {
                write!(f, "{rule} takes `Res<{resource}>`: give one to `Simulation::builder(..).resource(..)`")
            }
            Self::ConfusedType { rule, declaration } => {
                write!(f, "{rule} uses one of two types that are both declared as {declaration}: rename one of them")
            }
            Self::RequiresDerived { output, required } => write!(
                f,
                "{output} requires {required}, which is derived, so that no entity can be born with both: \
                 require the outputs that it is derived from instead"
            ),
            Self::GuardrailOutOfRange(guardrail) => {
                write!(f, "the guardrail `{guardrail}` must be from 1 to {}", guardrail.highest_limit())
            }
            Self::Global(refusal) => write!(f, "cannot give the global entity its outputs: {refusal}"),
            Self::Reserve(refusal) => write!(f, "cannot reserve memory: {refusal}"),
        }
    }
}

impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for BuildError {}
