//! What the host gives: entities, facts, relevance and the seed.

use std::mem::MaybeUninit;

use super::{Input, Next, Refusal, Simulation, or_panic};
use crate::{
    Bundle, Destroy, Entity, Fact, Guardrail, Prefab, Relevance,
    base::Stamp,
    schema::TypeInfo,
    storage::{Borrowed, Owned, Rows, Word, fits_word},
    world::World,
};

pub(super) type Visitor<'a> = dyn FnMut(&'static TypeInfo, Borrowed<'_>) + 'a;
type Taker<'a> = dyn FnMut(&'static TypeInfo, Owned<'_>) + 'a;

impl Simulation {
    /// Creates an entity with these outputs: one output, a tuple of them, or `()` for none.
    ///
    /// The outputs can be read at once. They appear among the [`mutations`](Self::mutations) of the next tick, which
    /// also computes the entity's derived outputs. From now on only committers and [`overwrite`](Self::overwrite)
    /// change them.
    ///
    /// # Panics
    ///
    /// If [`try_spawn`](Self::try_spawn) would return an error, for instance because the schema does not know an
    /// output.
    #[track_caller]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        or_panic(self.try_spawn(bundle))
    }

    /// Like [`spawn`](Self::spawn), but returns an error instead of panicking.
    ///
    /// # Errors
    ///
    /// If an output is unknown to the schema, is derived, comes without another that it `requires`, or has a unique key
    /// that another entity holds. Also if a tick is suspended, or the guardrail `entities` is reached.
    pub fn try_spawn(&mut self, bundle: impl Bundle) -> Result<Entity, Refusal> {
        self.give(bundle, None)
    }

    /// Like [`try_spawn`](Self::try_spawn), with outputs that are chosen at run time.
    ///
    /// # Errors
    ///
    /// The same as for [`try_spawn`](Self::try_spawn).
    pub fn spawn_prefab(&mut self, prefab: Prefab) -> Result<Entity, Refusal> {
        self.check_birth(None, &|visit| prefab.peek(visit))?;
        let mut prefab = Some(prefab);
        Ok(self.give_outputs(None, &mut |take| prefab.take().into_iter().for_each(|prefab| prefab.unpack(take))))
    }

    /// Gives the bundle to `entity`, or to a new one.
    pub(super) fn give(&mut self, bundle: impl Bundle, entity: Option<Entity>) -> Result<Entity, Refusal> {
        self.check_birth(entity, &|visit| bundle.peek(visit))?;
        let mut bundle = Some(bundle);
        Ok(self.give_outputs(entity, &mut |take| bundle.take().unpack(take)))
    }

    fn check_birth(&self, entity: Option<Entity>, peek: &dyn Fn(&mut Visitor<'_>)) -> Result<(), Refusal> {
        self.check_not_suspended()?;
        if entity.is_none() && self.world.entities.len() >= self.engine.guardrails().entities as usize {
            return Err(Refusal::past(Guardrail::Entities, self.engine.guardrails()));
        }
        let mut refusal = None;
        peek(&mut |info, value| {
            let Some(output) = self.world.schema.number_of(info) else { return refusal = Some(Refusal::unknown(info)) };
            if self.world.schema.is_derived(output as u32) {
                refusal = Some(Refusal::Derived(info.name.to_string()));
            }
            for index in self.world.unique_indexes(output as u32) {
                if let Some(holder) = index.holder(value).filter(|&holder| Some(holder) != entity) {
                    refusal = Some(Refusal::KeyTaken { key: index.describe(value), holder });
                }
            }
            let has =
                |output: usize| entity.is_some_and(|entity| self.world.stores[output].table.contains(entity.slot()));
            if let Err(incomplete) = self.check_required(info, peek, has) {
                refusal = Some(incomplete);
            }
        });
        refusal.map_or(Ok(()), Err)
    }

    /// Checks that each output that `info` requires is in the bundle, or is one that the entity already `has`.
    #[inline]
    pub(super) fn check_required(
        &self,
        info: &TypeInfo,
        peek: &dyn Fn(&mut Visitor<'_>),
        has: impl Fn(usize) -> bool,
    ) -> Result<(), Refusal> {
        for required in info.required() {
            let mut is_there = false;
            peek(&mut |other, _| is_there |= other.shape.id() == required.shape.id());
            if !is_there && !self.world.schema.number_of(required).is_some_and(&has) {
                return Err(Refusal::Incomplete { output: info.name.to_string(), required: required.name.to_string() });
            }
        }
        Ok(())
    }

    fn give_outputs(&mut self, entity: Option<Entity>, unpack: &mut dyn FnMut(&mut Taker<'_>)) -> Entity {
        let mut give = |world: &mut World, entity: Entity| {
            unpack(&mut |info, value| {
                let output = world.schema.number_of(info).expect("the bundle has been checked");
                world.give(output as u32, entity, value);
            });
        };
        let Some(entity) = entity else { return self.world.spawn_with(give) };
        give(&mut self.world, entity);
        entity
    }

    /// Queues `fact` on `entity` for the next tick. If a tick has begun and not committed, the fact waits for the one
    /// after it.
    ///
    /// A fact for a dead entity is no error. The tick drops it, and counts it as
    /// [`rejected`](crate::TickReport::rejected).
    ///
    /// # Panics
    ///
    /// If the schema does not know `F`, or the guardrail `queued_inputs` is reached. [`try_emit`](Self::try_emit)
    /// returns an error instead.
    #[inline]
    #[track_caller]
    pub fn emit<F: Fact>(&mut self, entity: Entity, fact: F) {
        if const { fits_word::<F>() } {
            self.word = Some(Word::new(fact, F::INFO));
            self.emit_word(entity);
        } else {
            or_panic(self.try_emit(entity, fact));
        }
    }

    /// The input comes through `self.word`, so that two calls differ in only one argument: the caller's location. The
    /// compiler can then merge the arms of a host's `match`, which spares an unpredictable branch.
    #[inline(never)]
    #[track_caller]
    fn emit_word(&mut self, entity: Entity) {
        let Some(value) = self.word.take() else { return };
        if let Err(value) = self.queue.append::<false>(self.engine.facts_mut(), entity, value) {
            self.emit_word_slowly(entity, value);
        }
    }

    #[inline(never)]
    #[track_caller]
    fn emit_word_slowly(&mut self, entity: Entity, value: Word<TypeInfo>) {
        let Err(value) = self.queue.append::<true>(self.engine.facts_mut(), entity, value) else { return };
        let info = value.info();
        if let Some(fact) = self.world.schema.number_of(info) {
            self.engine.facts_mut().lists.route(info, fact as u32);
        }
        or_panic(value.with_owned(|value| self.emit_erased(info, entity, value)));
    }

    /// Like [`try_emit`](Self::try_emit), for a fact whose type is known only at run time.
    #[inline]
    pub(super) fn emit_erased(
        &mut self,
        info: &'static TypeInfo,
        entity: Entity,
        value: Owned<'_>,
    ) -> Result<(), Refusal> {
        let Some((rows, stamp)) = self.admit_at_once(info.name.site.key, entity) else {
            return self.pass_to_middleware(info, entity, value);
        };
        rows.push(stamp, value);
        Ok(())
    }

    /// Like [`emit`](Self::emit), but returns an error instead of panicking.
    ///
    /// # Errors
    ///
    /// If the schema does not know `F`, or the guardrail `queued_inputs` is reached.
    #[inline]
    pub fn try_emit<F: Fact>(&mut self, entity: Entity, fact: F) -> Result<(), Refusal> {
        let Some((rows, stamp)) = self.admit_at_once(const { F::INFO.name.site.key }, entity) else {
            return self.pass_to_middleware(
                F::INFO,
                entity,
                Owned::new(&mut MaybeUninit::uninit(), fact, &F::INFO.shape),
            );
        };
        rows.of_mut().push(stamp, fact);
        Ok(())
    }

    /// Emits each fact on its entity, in order. This is quicker than calling [`emit`](Self::emit) in a loop.
    ///
    /// # Panics
    ///
    /// As [`emit`](Self::emit) does.
    #[track_caller]
    pub fn emit_all<F: Fact>(&mut self, facts: impl IntoIterator<Item = (Entity, F)>) {
        let mut facts = facts.into_iter().fuse();
        if let Some(number) = self.world.schema.number_of(F::INFO) {
            self.queue.extend(self.engine.facts_mut(), number as u32, facts.by_ref());
        }
        for (entity, fact) in facts {
            self.emit(entity, fact);
        }
    }

    /// Queues the fact [`Destroy`] on `entity`, which stays alive until the next tick commits. That tick rejects the
    /// entity's other inputs, unless a veto drops the `Destroy`.
    ///
    /// # Panics
    ///
    /// As [`emit`](Self::emit) does.
    #[track_caller]
    pub fn destroy(&mut self, entity: Entity) {
        self.emit(entity, Destroy);
    }

    #[inline(always)]
    fn admit_at_once(&mut self, key: u64, entity: Entity) -> Option<(&mut Rows<Stamp>, Stamp)> {
        let fact = self.world.schema.number_by_key(key)?;
        self.queue.admit_at_once(self.engine.facts_mut(), fact as u32, entity)
    }

    #[cold]
    pub(super) fn pass_to_middleware(
        &mut self,
        info: &'static TypeInfo,
        entity: Entity,
        value: Owned<'_>,
    ) -> Result<(), Refusal> {
        let mut next = Next {
            rest: &mut self.middleware,
            world: &self.world,
            queue: &mut self.queue,
            engine: &mut self.engine,
            refusal: &mut None,
        };
        next.pass(Input { info, entity, value });
        next.refusal.take().map_or(Ok(()), Err)
    }

    /// Sets how much an entity matters, from the next tick that begins. It does nothing for a dead entity.
    ///
    /// If a rule or a feature of the schema mentions [`Relevance`], this is an [`overwrite`](Self::overwrite) of that
    /// output.
    ///
    /// # Panics
    ///
    /// If that overwrite is refused: a rule derives `Relevance`, or the guardrail `queued_inputs` is reached.
    #[track_caller]
    pub fn set_relevance(&mut self, entity: Entity, relevance: Relevance) {
        if self.world.relevance_output().is_some() {
            self.overwrite(entity, relevance);
        } else if self.queue.is_sealed() {
            self.later_relevances.push((entity, relevance));
        } else if self.relevance(entity).is_some_and(|old| old != relevance) {
            self.world.set_relevance(entity, relevance);
            self.queue.relevance_changed(entity);
        }
    }

    /// The entity's relevance, or `None` if it is dead. An overwrite of [`Relevance`] shows here once its tick has
    /// committed.
    pub fn relevance(&self, entity: Entity) -> Option<Relevance> {
        self.is_alive(entity).then(|| self.world.relevance(entity.slot()))
    }

    /// Sets the seed of every [`Rng`](crate::Rng) that a rule takes as a parameter. Call it on a [fork](Self::fork), so
    /// that a search cannot foresee the real game's random numbers. An `Rng` that is a field of an output is not
    /// affected.
    ///
    /// The seed is state: it is saved, hashed, recorded, and restored with a snapshot.
    ///
    /// # Panics
    ///
    /// If a tick is suspended. [`try_reseed`](Self::try_reseed) returns an error instead.
    #[track_caller]
    pub fn reseed(&mut self, seed: u64) {
        or_panic(self.try_reseed(seed));
    }

    /// Like [`reseed`](Self::reseed), but returns an error instead of panicking.
    ///
    /// # Errors
    ///
    /// If a tick is suspended.
    pub fn try_reseed(&mut self, seed: u64) -> Result<(), Refusal> {
        self.check_not_suspended().map(|()| self.world.set_seed(seed))
    }
}
