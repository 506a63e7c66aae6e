//! The host's chain that every input passes before it is queued.

use std::{fmt, mem::MaybeUninit};

use super::{Builder, Refusal};
use crate::{
    Entity, Fact, Guardrail, State,
    engine::{Engine, Queue},
    schema::TypeInfo,
    storage::Owned,
    world::World,
};

pub(super) type Middleware = Box<dyn FnMut(Input<'_>, &mut Next<'_>) + Send>;

impl Builder {
    /// Adds a function that can drop, change or add to the host's inputs. Such functions form a chain, in the order in
    /// which they were added, and each fact that the host emits passes through it.
    ///
    /// `link` drops an input by not passing it to `next`. What it passes or emits goes through the later functions
    /// only. Timers, reactions, overwrites and the facts that rules emit do not go through the chain. Forks and
    /// speculations have no middleware.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[fact] struct Walk { steps: u32 }
    /// # #[cascade::schema(Walk)] struct Game;
    /// let sim = Simulation::builder(Game)
    ///     .middleware(|input, next| match input.get::<Walk>() {
    ///         Some(Walk { steps: 0 }) => {}
    ///         Some(Walk { steps: 4.. }) => next.emit(input.entity(), Walk { steps: 3 }),
    ///         _ => next.pass(input),
    ///     })
    ///     .build()?;
    /// # Ok::<(), cascade::BuildError>(())
    /// ```
    pub fn middleware(mut self, link: impl FnMut(Input<'_>, &mut Next<'_>) + Send + 'static) -> Self {
        self.middleware.push(Box::new(link));
        self
    }
}

/// A fact of any type on its way through the [middleware](Builder::middleware). `{:?}` prints its value.
pub struct Input<'a> {
    pub(super) info: &'static TypeInfo,
    pub(super) entity: Entity,
    pub(super) value: Owned<'a>,
}

impl Input<'_> {
    /// The entity that the fact is on.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The same fact on another entity.
    #[must_use]
    pub fn on(self, entity: Entity) -> Self {
        Self { entity, ..self }
    }

    /// The value, if it is an `F`.
    pub fn get<F: Fact>(&self) -> Option<&F> {
        self.value.borrow().downcast()
    }

    /// Takes the value, if it is an `F`.
    ///
    /// # Errors
    ///
    /// Gives the input back if it is of another type.
    pub fn take<F: Fact>(self) -> Result<F, Self> {
        if self.get::<F>().is_some() { Ok(self.value.into_typed()) } else { Err(self) }
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.borrow().fmt(f)
    }
}

/// The rest of the [middleware](Builder::middleware) chain, which ends at the queue of inputs.
///
/// If the queue refuses a fact, the host's `emit` panics, or its `try_emit` returns the error. The other facts that the
/// chain has passed on stay queued.
pub struct Next<'a> {
    pub(super) rest: &'a mut [Middleware],
    pub(super) world: &'a World,
    pub(super) queue: &'a mut Queue,
    pub(super) engine: &'a mut Engine,
    pub(super) refusal: &'a mut Option<Refusal>,
}

impl<'a> Next<'a> {
    /// Passes an input to the rest of the chain.
    pub fn pass(&mut self, input: Input<'_>) {
        let Self { rest, world, queue, engine, refusal } = self;
        if let [link, rest @ ..] = rest {
            return link(input, &mut Next { rest, world, queue, engine, refusal });
        }
        let Input { info, entity, value } = input;
        let refused = match world.schema.number_of(info) {
            None => Refusal::unknown(info),
            Some(fact) if queue.has_room_for(1) => {
                return queue.push(&world.schema, engine.facts_mut(), fact as u32, entity, value);
            }
            Some(_) => Refusal::past(Guardrail::QueuedInputs, engine.guardrails()),
        };
        refusal.get_or_insert(refused);
    }

    /// Passes a new input to the rest of the chain.
    pub fn emit<F: Fact>(&mut self, entity: Entity, fact: F) {
        self.pass(Input { info: F::INFO, entity, value: Owned::new(&mut MaybeUninit::uninit(), fact, &F::INFO.shape) });
    }

    /// The committed state.
    pub fn state(&self) -> State<'a> {
        State { world: self.world }
    }
}
