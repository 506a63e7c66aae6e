//! From a world to a document. Equal worlds give equal documents.

use std::{collections::BTreeMap, iter};

use super::{
    Catalog, Encoder, Purpose, SaveError,
    document::{Document, Pairs, PendingTimer, QueuedFact, TimersOfFact, Waits},
    encoded::Encoded,
    saveable::check_schema,
};
use crate::{
    Entity, Relevance,
    engine::Queued,
    storage::Borrowed,
    world::{Pending, World, loading},
};

/// What is saved.
pub(crate) struct Source<'a> {
    pub world: &'a World,
    pub queue: Vec<(Queued, u32, Entity, Borrowed<'a>)>,
    pub catalog: &'a Catalog,
    pub purpose: Purpose,
}

impl Source<'_> {
    pub(super) fn document<V: Encoded>(&self) -> Result<Document<V>, SaveError> {
        let (world, mut encoder) = (self.world, Encoder::new(&self.world.schema, self.catalog, self.purpose));
        let slots = iter::once(0).chain(world.living.all().from(0));
        let entities = Vec::from_iter(slots.map(|slot| world.entities.in_slot(slot)));
        check_schema(self.catalog, &world.schema)?;
        let relevances = entities.iter().map(|&entity| (entity, world.relevance_by_host(entity.slot())));
        Ok(Document {
            tick: world.tick,
            seed: world.seed,
            relevances: Pairs(relevances.filter(|&(_, relevance)| relevance != Relevance::default()).collect()),
            entities,
            free: world.entities.free().collect(),
            retired: loading::retired_slots(&world.entities).collect(),
            unpublished: world.births.clone(),
            outputs: self.outputs(&mut encoder)?,
            timers_set: world.timers.sequence(),
            timers: self.timers(&mut encoder)?,
            queue: self.queue(&mut encoder)?,
            types: encoder.finish(),
        })
    }

    fn is_saved(&self, number: u32) -> bool {
        let schema = &self.world.schema;
        let is_derived = number.checked_sub(schema.fact_count as u32).is_some_and(|output| schema.is_derived(output));
        !is_derived && self.purpose.keeps(schema.types[number as usize].info)
    }

    /// Sorts the types by stable name, and leaves out those that are not saved. The schema's own order would change
    /// with the game's source.
    fn by_name(&self, numbers: impl Iterator<Item = u32>) -> Vec<u32> {
        let mut numbers = Vec::from_iter(numbers.filter(|&number| self.is_saved(number)));
        numbers.sort_by_cached_key(|&number| self.world.schema.types[number as usize].info.stable_name().to_string());
        numbers
    }

    fn outputs<V: Encoded>(&self, encoder: &mut Encoder<'_>) -> Result<Pairs<String, Pairs<Entity, V>>, SaveError> {
        let (world, first) = (self.world, self.world.schema.fact_count as u32);
        let held = (first..).zip(&world.stores).filter(|(_, store)| store.iter(&world.entities).next().is_some());
        let mut outputs = Vec::new();
        for number in self.by_name(held.map(|(number, _)| number)) {
            let place = encoder.place(number)?;
            let values = world.stores[(number - first) as usize].iter(&world.entities);
            let values = values.map(|(entity, value)| Ok((entity, encoder.encode(place, entity, value)?)));
            let values = values.collect::<Result<_, SaveError>>()?;
            outputs.push((encoder.name(place), Pairs(values)));
        }
        Ok(Pairs(outputs))
    }

    fn timers<V: Encoded>(&self, encoder: &mut Encoder<'_>) -> Result<Pairs<String, TimersOfFact<V>>, SaveError> {
        let timers = &self.world.timers;
        let by_key = BTreeMap::from_iter(
            timers.iter().filter(|(timer, _)| timer.failures == 0).map(|(timer, value)| (timer.key, (timer, value))),
        );
        let mut saved = Vec::new();
        for fact in self.by_name(timers.counts().map(|(fact, _)| fact)) {
            let (place, mut pending) = (encoder.place(fact)?, Vec::new());
            for (&(_, number), &(timer, value)) in by_key.range((fact, 0)..(fact + 1, 0)) {
                let (entity, value) = (timer.entity, encoder.encode(place, timer.entity, value)?);
                pending.push(PendingTimer { number, sequence: timer.sequence, due: timer.due, entity, value });
            }
            saved.push((encoder.name(place), TimersOfFact { set: timers.count(fact), pending }));
        }
        Ok(Pairs(saved))
    }

    fn queue<V: Encoded>(&self, encoder: &mut Encoder<'_>) -> Result<Vec<QueuedFact<V>>, SaveError> {
        let queued = self.queue.iter().map(|&(queued, number, entity, value)| {
            let waits = match queued {
                Queued::Late { opens_frame } => Waits::Late { opens_frame },
                Queued::Reaction => Waits::Reaction,
                Queued::Input if (number as usize) < self.world.schema.fact_count => Waits::Input,
                Queued::Input => Waits::Overwrite,
            };
            (waits, number, entity, value)
        });
        let mut retries = Vec::from_iter(self.world.timers.iter().filter(|(timer, _)| timer.failures > 0));
        retries.sort_unstable_by_key(|(timer, _)| (timer.sequence, timer.key.1));
        let retries =
            retries.into_iter().map(|(Pending { key: (fact, number), entity, due, sequence, failures }, value)| {
                (Waits::Retry { number, sequence, due, failures }, fact, entity, value)
            });

        let (mut saved, mut is_frame_open) = (Vec::new(), false);
        for (mut waits, number, entity, value) in queued.chain(retries) {
            // A frame's first input may be of a type that is not saved. Then the next saved input opens the frame.
            if let Waits::Late { opens_frame } = &mut waits {
                *opens_frame |= !is_frame_open;
                is_frame_open = !*opens_frame || self.is_saved(number);
            }
            if self.is_saved(number) {
                let place = encoder.place(number)?;
                let (fact, value) = (encoder.name(place), encoder.encode(place, entity, value)?);
                saved.push(QueuedFact { waits, fact, entity, value });
            }
        }
        Ok(saved)
    }
}
