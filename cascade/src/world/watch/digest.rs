//! A hash of the world that each edit keeps up to date.
//!
//! The hash is the sum of one *term* for each slot, output, relevance and timer. So an edit subtracts the old terms
//! and adds the new ones, and the order of edits does not matter.

use std::{hash::Hasher, sync::Arc};

use super::Edit;
use crate::{
    Entity, Relevance, Schema, Value, ValueHasher,
    storage::Borrowed,
    world::{Pending, World},
};

#[derive(Clone)]
pub(crate) struct Digest {
    sum: u64,
    /// How many of the values have a field that cannot be hashed.
    gaps: u64,
    /// For each of the schema's types, how many before it have its stable name.
    namesakes: Arc<[u32]>,
}

/// Tells the kinds of term apart.
#[repr(u8)]
enum Term {
    Living,
    Free,
    Relevance,
    Value,
    TimerCount,
    Failures,
}

impl Term {
    fn start(self) -> ValueHasher {
        let mut hasher = ValueHasher::new();
        hasher.write_u8(self as u8);
        hasher
    }
}

const ADD: u64 = 1;
const SUBTRACT: u64 = u64::MAX;

impl Digest {
    /// Computes the digest from scratch, by going over the whole world.
    pub fn of(world: &World) -> Self {
        let mut digest = Self { sum: 0, gaps: 0, namesakes: world.schema.earlier_namesakes().collect() };
        for entity in std::iter::once(0).chain(world.living.all().from(0)).map(|slot| world.entities.in_slot(slot)) {
            digest.term(ADD, Term::Living, entity);
            digest.relevance(ADD, entity, world.relevance_by_host(entity.slot()));
        }
        (0..).zip(world.entities.free()).for_each(|(place, next)| digest.free(ADD, next, place));
        for (output, store) in (0..).zip(&world.stores).filter(|&(output, _)| !world.schema.is_derived(output)) {
            store
                .iter(&world.entities)
                .for_each(|(entity, value)| digest.output(ADD, &world.schema, output, entity, value));
        }
        world.timers.iter().for_each(|(timer, value)| digest.timer(ADD, &world.schema, timer, value));
        world.timers.counts().for_each(|(fact, count)| digest.timer_count(ADD, &world.schema, fact, count));
        digest
    }

    /// `None` if a value cannot be hashed.
    pub fn sum(&self) -> Option<u64> {
        (self.gaps == 0).then_some(self.sum)
    }

    #[inline]
    pub(super) fn mark(&self) -> (u64, u64) {
        (self.sum, self.gaps)
    }

    pub(super) fn rewind(&mut self, mark: (u64, u64)) {
        (self.sum, self.gaps) = mark;
    }

    pub(super) fn note(&mut self, schema: &Schema, edit: Edit<'_>) {
        match edit {
            Edit::Spawned(entity, place) => {
                self.free(SUBTRACT, entity, place);
                self.term(ADD, Term::Living, entity);
            }
            Edit::Destroyed(entity, place) => {
                self.term(SUBTRACT, Term::Living, entity);
                self.free(ADD, Entity::new(entity.slot(), entity.generation().wrapping_add(2)), place);
            }
            Edit::Output { output, entity, previous, next } => {
                previous.into_iter().for_each(|value| self.output(SUBTRACT, schema, output, entity, value));
                next.into_iter().for_each(|value| self.output(ADD, schema, output, entity, value));
            }
            Edit::Relevance { entity, previous, next } => {
                self.relevance(SUBTRACT, entity, previous);
                self.relevance(ADD, entity, next);
            }
            Edit::Seed { .. } => {}
            Edit::TimerSet(timer, value) => {
                self.timer(ADD, schema, timer, value);
                self.timer_count(SUBTRACT, schema, timer.key.0, timer.key.1);
                self.timer_count(ADD, schema, timer.key.0, timer.key.1 + 1);
            }
            Edit::TimerResumed(timer, value) => self.timer(ADD, schema, timer, value),
            Edit::TimerPostponed { previous, next, value } => {
                self.timer(SUBTRACT, schema, previous, value);
                self.timer(ADD, schema, next, value);
            }
            Edit::TimerEnded(timer, value) => self.timer(SUBTRACT, schema, timer, value),
        }
    }

    /// Adds a fact that is not in the world, such as a queued input. `place` tells it apart from equal facts.
    pub fn add(&mut self, schema: &Schema, fact: u32, place: impl Value, value: Borrowed<'_>) {
        self.value(ADD, schema, fact as usize, place, value);
    }

    fn output(&mut self, sign: u64, schema: &Schema, output: u32, entity: Entity, value: Borrowed<'_>) {
        self.value(sign, schema, schema.fact_count + output as usize, entity, value);
    }

    /// The term of a free slot, by the handle that the slot will give. A new or retired slot has no term.
    fn free(&mut self, sign: u64, next: Entity, place: u32) {
        if next.generation() > 1 {
            self.term(sign, Term::Free, (next, place));
        }
    }

    fn relevance(&mut self, sign: u64, entity: Entity, relevance: Relevance) {
        if relevance != Relevance::default() {
            self.term(sign, Term::Relevance, (entity, relevance));
        }
    }

    fn timer(&mut self, sign: u64, schema: &Schema, timer: Pending, value: Borrowed<'_>) {
        let Pending { key: (fact, number), entity, due, sequence, failures } = timer;
        self.value(sign, schema, fact as usize, (entity, number, due, sequence), value);
        if failures > 0 {
            self.term(sign, Term::Failures, (entity, number, due, failures));
        }
    }

    fn timer_count(&mut self, sign: u64, schema: &Schema, fact: u32, count: u64) {
        if count > 0 {
            self.add_up(sign, self.start_of_type(Term::TimerCount, schema, fact as usize), count);
        }
    }

    /// `number` is the type's number among all of the schema's types.
    fn value(&mut self, sign: u64, schema: &Schema, number: usize, place: impl Value, value: Borrowed<'_>) {
        let mut hasher = ValueHasher::exact();
        value.hash(&mut hasher);
        self.gaps = self.gaps.wrapping_add(sign * u64::from(hasher.has_gap()));
        self.add_up(sign, self.start_of_type(Term::Value, schema, number), (place, hasher.finish()));
    }

    fn term(&mut self, sign: u64, kind: Term, parts: impl Value) {
        self.add_up(sign, kind.start(), parts);
    }

    fn start_of_type(&self, kind: Term, schema: &Schema, number: usize) -> ValueHasher {
        let mut hasher = kind.start();
        schema.types[number].info.name.hash_stable(&mut hasher);
        if self.namesakes[number] > 0 {
            hasher.write_u32(self.namesakes[number]);
        }
        hasher
    }

    fn add_up(&mut self, sign: u64, mut start: ValueHasher, rest: impl Value) {
        rest.hash_value(&mut start);
        self.sum = self.sum.wrapping_add(start.finish().wrapping_mul(sign));
    }
}
