//! The input that sets an output.

use super::{Refusal, Simulation, input::Visitor, or_panic};
use crate::{Bundle, Entity, Guardrail, schema::TypeInfo, storage::Owned};

impl Simulation {
    /// Queues a new value for an output of `entity`, or a tuple of values for several outputs. This sets state without
    /// a rule, for consoles, editors and tests.
    ///
    /// The next tick sets the output before its first rule runs, whether or not the entity had one, and publishes the
    /// change as a mutation. If several values are queued for one output of an entity, the newest counts.
    ///
    /// If the value breaks an invariant or a unique index, the tick's error [hands it back](crate::Blamed::Overwrite).
    /// An overwrite for a dead entity is rejected, like any input. Unlike a fact, it passes no middleware, and no input
    /// budget delays it.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[output] struct Health(u32);
    /// # #[cascade::schema(Health)] struct Game;
    /// let mut sim = Simulation::new(Game);
    /// let hero = sim.spawn(Health(1));
    /// sim.overwrite(hero, Health(100));
    /// sim.tick()?;
    /// assert_eq!(sim.get::<Health>(hero).map(|health| health.0), Some(100));
    /// # Ok::<(), cascade::TickError>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If [`try_overwrite`](Self::try_overwrite) would return an error, for instance because an output is derived.
    #[track_caller]
    pub fn overwrite(&mut self, entity: Entity, value: impl Bundle) {
        or_panic(self.try_overwrite(entity, value));
    }

    /// Like [`overwrite`](Self::overwrite), but returns an error instead of panicking.
    ///
    /// # Errors
    ///
    /// If an output is unknown to the schema, is derived, or `requires` another that the entity would lack. Also if the
    /// guardrail `queued_inputs` is reached.
    pub fn try_overwrite(&mut self, entity: Entity, value: impl Bundle) -> Result<(), Refusal> {
        self.check_overwrite(entity, &|visit| value.peek(visit))?;
        value.unpack(&mut |info, value| self.queue_overwrite(info, entity, value));
        Ok(())
    }

    /// Like [`try_overwrite`](Self::try_overwrite), for an output whose type is known only at run time.
    #[cfg(feature = "ffi")]
    pub(super) fn overwrite_erased(
        &mut self,
        info: &'static TypeInfo,
        entity: Entity,
        value: Owned<'_>,
    ) -> Result<(), Refusal> {
        self.check_overwrite(entity, &|visit| visit(info, value.borrow()))?;
        self.queue_overwrite(info, entity, value);
        Ok(())
    }

    fn check_overwrite(&self, entity: Entity, peek: &dyn Fn(&mut Visitor<'_>)) -> Result<(), Refusal> {
        let (world, mut count, mut outcome) = (&self.world, 0, Ok(()));
        // The tick rejects an overwrite for a dead entity.
        let has = |output: usize| {
            !self.is_alive(entity)
                || world.stores[output].table.contains(entity.slot())
                || self.queue.urgent().any(|queued| queued == ((world.schema.fact_count + output) as u32, entity))
        };
        peek(&mut |info, _| {
            count += 1;
            if outcome.is_ok() {
                let known = world.schema.number_of(info).ok_or_else(|| Refusal::unknown(info));
                outcome = known.and_then(|output| match world.schema.is_derived(output as u32) {
                    true => Err(Refusal::Derived(info.name.to_string())),
                    false => self.check_required(info, peek, has),
                });
            }
        });
        outcome?;
        if self.queue.has_room_for(count) {
            Ok(())
        } else {
            Err(Refusal::past(Guardrail::QueuedInputs, self.engine.guardrails()))
        }
    }

    fn queue_overwrite(&mut self, info: &TypeInfo, entity: Entity, value: Owned<'_>) {
        let output = self.world.schema.number_of(info).expect("the bundle has been checked");
        let number = (self.world.schema.fact_count + output) as u32;
        self.queue.push(&self.world.schema, self.engine.facts_mut(), number, entity, value);
    }
}
