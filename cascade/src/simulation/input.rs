//! What the host gives: entities, facts and relevance.

use std::mem::MaybeUninit;

use super::{Refusal, Simulation, refusal::or_panic};
use crate::{
    Bundle, Destroy, Entity, Fact, Guardrail, Relevance,
    declare::{Access, TypeInfo},
    facts::Stamp,
    storage::{Owned, Sink},
};

impl Simulation {
    /// A new entity with these outputs: one, or a tuple. It can be read at once, and its outputs are
    /// published with the next tick. From now on only their committers change them.
    ///
    /// # Panics
    ///
    /// Where [`try_spawn`](Self::try_spawn) refuses.
    #[track_caller]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        or_panic(self.try_spawn(bundle))
    }

    /// Like [`spawn`](Self::spawn).
    ///
    /// # Errors
    ///
    /// If the schema does not know one of the outputs, a tick is suspended, or there are as many
    /// entities as the guardrail allows.
    pub fn try_spawn(&mut self, bundle: impl Bundle) -> Result<Entity, Refusal> {
        self.give(bundle, None)
    }

    /// Gives the bundle to `entity`, or to a new one.
    pub(super) fn give<B: Bundle>(&mut self, bundle: B, entity: Option<Entity>) -> Result<Entity, Refusal> {
        let entity = self.prepare_birth(&B::ACCESS, entity)?;
        bundle.unpack(&mut |info, value| self.give_output(info, entity, value));
        Ok(entity)
    }

    fn prepare_birth(&mut self, bundle: &Access, entity: Option<Entity>) -> Result<Entity, Refusal> {
        let mut refusal = self.is_suspended.then_some(Refusal::Suspended);
        bundle.for_each(&mut |access| match access {
            Access::Type(_, info) if self.world.schema.number_of(info).is_none() => {
                refusal = Some(Refusal::unknown(info))
            }
            _ => {}
        });
        if self.world.entities.len() >= self.driver.guardrails.entities as usize {
            refusal = Some(self.past(Guardrail::Entities));
        }
        refusal.map_or_else(|| Ok(entity.unwrap_or_else(|| self.world.spawn())), Err)
    }

    fn give_output(&mut self, info: &TypeInfo, entity: Entity, value: Owned<'_>) {
        let output = self.world.schema.number_of(info).expect("the bundle has been checked");
        self.world.give(output as u32, entity, value);
    }

    /// Queues `fact` on `entity` for the next tick. If that one has begun and not committed, it is
    /// for the tick after. A fact for a dead entity is rejected then, and counted in the report.
    ///
    /// # Panics
    ///
    /// Where [`try_emit`](Self::try_emit) refuses.
    #[inline]
    #[track_caller]
    pub fn emit<F: Fact>(&mut self, entity: Entity, fact: F) {
        match self.open_inlet(const { F::INFO.name.site.key }, entity) {
            Some((sink, stamp)) => sink.of().push(stamp, fact),
            None => self.park_or_panic(F::INFO, entity, Owned::new(&mut MaybeUninit::uninit(), fact, &F::INFO.shape)),
        }
    }

    /// Like [`emit`](Self::emit).
    ///
    /// # Errors
    ///
    /// If the schema does not know `F`, or as many inputs wait as the guardrail allows.
    #[inline]
    pub fn try_emit<F: Fact>(&mut self, entity: Entity, fact: F) -> Result<(), Refusal> {
        let Some((sink, stamp)) = self.open_inlet(const { F::INFO.name.site.key }, entity) else {
            return self.park(F::INFO, entity, Owned::new(&mut MaybeUninit::uninit(), fact, &F::INFO.shape));
        };
        sink.of().push(stamp, fact);
        Ok(())
    }

    /// Emits each fact on its entity, in order.
    ///
    /// # Panics
    ///
    /// As [`emit`](Self::emit) does.
    #[track_caller]
    pub fn emit_all<F: Fact>(&mut self, facts: impl IntoIterator<Item = (Entity, F)>) {
        for (entity, fact) in facts {
            self.emit(entity, fact);
        }
    }

    /// Queues [`Destroy`]. The entity's other inputs of that tick are rejected, and it lives until
    /// the tick commits.
    ///
    /// # Panics
    ///
    /// As [`emit`](Self::emit) does.
    #[track_caller]
    pub fn destroy(&mut self, entity: Entity) {
        self.emit(entity, Destroy);
    }

    #[inline]
    fn open_inlet(&mut self, key: u64, entity: Entity) -> Option<(&Sink<Stamp>, Stamp)> {
        let fact = self.world.schema.number_by_key(key)?;
        self.queue.open_inlet(&mut self.driver, fact, entity)
    }

    #[cold]
    #[track_caller]
    fn park_or_panic(&mut self, info: &TypeInfo, entity: Entity, value: Owned<'_>) {
        or_panic(self.park(info, entity, value));
    }

    #[cold]
    fn park(&mut self, info: &TypeInfo, entity: Entity, value: Owned<'_>) -> Result<(), Refusal> {
        let fact = self.world.schema.number_of(info).ok_or_else(|| Refusal::unknown(info))?;
        let has_room = self.queue.park(&self.world.schema, fact, entity, value);
        if has_room { Ok(()) } else { Err(self.past(Guardrail::QueuedInputs)) }
    }

    fn past(&self, guardrail: Guardrail) -> Refusal {
        Refusal::Guardrail { guardrail, limit: self.driver.guardrails.limit(guardrail) }
    }

    /// Tells how much an entity matters, from the next tick that begins. A dead entity has none.
    pub fn set_relevance(&mut self, entity: Entity, relevance: Relevance) {
        if self.queue.is_sealed() {
            self.later_relevances.push((entity, relevance));
        } else if self.relevance(entity).is_some_and(|old| old != relevance) {
            self.world.set_relevance(entity, relevance);
            self.queue.relevance_changed(entity);
        }
    }

    /// The relevance that is in force, if the entity is alive.
    pub fn relevance(&self, entity: Entity) -> Option<Relevance> {
        self.is_alive(entity).then(|| self.world.relevance(entity.slot()))
    }
}
