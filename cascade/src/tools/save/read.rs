//! From a document to a new world. Nothing in the document is trusted.

use std::mem::{self, MaybeUninit};

use hashbrown::HashSet;

use super::{
    Catalog, Decoder, SaveError, complete,
    document::{Document, PendingTimer, QueuedFact, Waits},
    encoded::Encoded,
    error::invalid,
};
use crate::{
    Entity, Guardrail, Guardrails, Relevance, Schema,
    engine::Queued,
    schema::{Data, Kind},
    storage::{Borrowed, Owned, Stacks},
    world::{Pending, Resources, World, loading},
};

/// The limit on a save's counters. No game counts this far, and counting on from here cannot overflow.
const MAX_COUNT: u64 = 1 << 63;

/// What a file must fit.
#[derive(Clone, Copy)]
pub(crate) struct Game<'a> {
    pub schema: &'a Schema,
    pub catalog: &'a Catalog,
    pub guardrails: &'a Guardrails,
}

/// A save that has passed every check.
pub(crate) struct Loaded {
    /// The loaded world. It has no resources yet.
    pub world: World,
    /// The queued facts, each with its row in `values`.
    pub queue: Vec<((Queued, u32, Entity), usize)>,
    pub values: Stacks,
    /// Whether the world is known to hash as it did when it was recorded.
    pub is_verbatim: bool,
    /// The outputs that were filled in.
    pub filled: Vec<(Entity, u32)>,
}

impl Loaded {
    pub(super) fn new<V: Encoded>(
        document: &Document<V>,
        Game { schema, catalog, guardrails }: Game<'_>,
    ) -> Result<Self, SaveError> {
        check_sizes(document, guardrails)?;
        let mut decoder = Decoder::new(schema, catalog, &document.types)?;
        let world = World::new(schema.clone(), Resources::default(), document.seed);
        let mut loaded =
            Self { world, queue: Vec::new(), values: Stacks::default(), is_verbatim: false, filled: Vec::new() };
        loaded.world.tick = document.tick;
        loaded.read_entities(document)?;
        loaded.read_outputs(document, &mut decoder)?;
        loaded.read_timers(document, &mut decoder)?;
        loaded.read_queue(document, &mut decoder)?;
        loaded.is_verbatim = decoder.finish()?;
        loaded.is_verbatim &= document.relevances.0.is_empty() || loaded.world.relevance_output().is_none();
        loaded.filled = complete(catalog, &mut loaded.world, &document.entities, give)?;
        loaded.is_verbatim &= loaded.filled.is_empty();
        loaded.world.set_births(&document.unpublished);
        Ok(loaded)
    }

    fn read_entities<V>(&mut self, document: &Document<V>) -> Result<(), SaveError> {
        loading::set_slots(&mut self.world, &document.entities, &document.free, &document.retired)
            .map_err(SaveError::Invalid)?;
        self.check_living("unpublished", document.unpublished.iter().copied())?;
        self.check_living("relevances", document.relevances.0.iter().map(|&(entity, _)| entity))?;
        for &(entity, relevance) in &document.relevances.0 {
            match self.world.relevance_output() {
                None => self.world.set_relevance(entity, relevance),
                // The game has made `Relevance` an output since the save.
                Some(output) if self.world.schema.is_derived(output) => {}
                Some(output) => {
                    let place = &mut MaybeUninit::uninit();
                    self.world.give(output, entity, Owned::new(place, relevance, &Relevance::INFO.shape));
                }
            }
        }
        Ok(())
    }

    fn check_living(&self, list: &str, entities: impl Iterator<Item = Entity>) -> Result<(), SaveError> {
        let mut seen = HashSet::new();
        for entity in entities {
            if !self.world.entities.is_alive(entity) {
                return invalid!("{entity} is in `{list}`, but not in `entities`");
            } else if !seen.insert(entity) {
                return invalid!("{entity} is in `{list}` twice");
            }
        }
        Ok(())
    }

    fn read_outputs<V: Encoded>(&mut self, document: &Document<V>, decoder: &mut Decoder<'_>) -> Result<(), SaveError> {
        let world = &mut self.world;
        for (name, values) in &document.outputs.0 {
            let place = decoder.place(name)?;
            let facts = world.schema.fact_count as u32;
            if decoder.numbers(place)?.iter().any(|&number| number < facts) {
                return invalid!("`{name}` is among the outputs, but the game has it as a fact");
            }
            for &(entity, ref value) in &values.0 {
                for (number, value) in decoder.decode(place, entity, value)? {
                    value.map_or(Ok(()), |value| give(world, number - facts, entity, value))?;
                }
            }
        }
        Ok(())
    }

    fn read_timers<V: Encoded>(&mut self, document: &Document<V>, decoder: &mut Decoder<'_>) -> Result<(), SaveError> {
        let mut sequences = HashSet::new();
        self.world.timers.set_sequence(document.timers_set);
        for (name, timers) in &document.timers.0 {
            let place = decoder.place(name)?;
            self.check_facts(name, decoder.numbers(place)?)?;
            if timers.set > document.timers_set {
                return invalid!("more timers of `{name}` have been set than `timers_set` counts");
            } else if decoder.numbers(place)?.iter().any(|&fact| !self.world.timers.set_count(fact, timers.set)) {
                return invalid!("the timers of `{name}` are listed twice");
            }
            for &PendingTimer { number, sequence, due, entity, ref value } in &timers.pending {
                if sequence >= document.timers_set || !sequences.insert(sequence) {
                    return invalid!("timer {number} of `{name}` needs a `sequence` of its own, below `timers_set`");
                }
                let World { timers: pending, schema, entities, tick, .. } = &mut self.world;
                for (fact, value) in decoder.decode(place, entity, value)? {
                    let Some(value) = value else { continue };
                    if number >= timers.set || pending.get((fact, number)).is_some() {
                        return invalid!("timer {number} of `{name}` needs a `number` of its own, below `set`");
                    }
                    pending.has_late |= due < *tick;
                    pending.insert(schema, entities, Pending::new((fact, number), entity, due, sequence), value);
                }
            }
        }
        Ok(())
    }

    fn read_queue<V: Encoded>(&mut self, document: &Document<V>, decoder: &mut Decoder<'_>) -> Result<(), SaveError> {
        // The entities that have a held unit in the current frame, and whether the next late input opens a new frame.
        let (mut in_frame, mut opens_frame) = (HashSet::new(), true);
        for &QueuedFact { waits, fact: ref name, entity, ref value } in &document.queue {
            let place = decoder.place(name)?;
            match waits {
                Waits::Overwrite => {}
                Waits::Late { opens_frame: opens } => opens_frame |= opens,
                _ => self.check_facts(name, decoder.numbers(place)?)?,
            }
            if waits == (Waits::Held { opens_unit: true }) && !in_frame.insert(entity) {
                (in_frame, opens_frame) = (HashSet::from([entity]), true);
            }
            for (fact, value) in decoder.decode(place, entity, value)? {
                let (Some(value), schema) = (value, &self.world.schema) else { continue };
                let queued = match waits {
                    Waits::Reaction if !matches!(schema.types[fact as usize].info.kind, Kind::Reaction(..)) => {
                        return invalid!("`{name}` is queued as a reaction, but is no `Mutation`");
                    }
                    Waits::Overwrite if (fact as usize) < schema.fact_count => {
                        return invalid!("`{name}` is queued as an overwrite, but the game has it as a fact");
                    }
                    Waits::Retry { number, sequence, due, failures } => {
                        self.read_retry(name, Pending { key: (fact, number), entity, due, sequence, failures }, value)?;
                        continue;
                    }
                    Waits::Held { .. } | Waits::Late { .. } => {
                        Queued::Late { opens_frame: mem::take(&mut opens_frame) }
                    }
                    Waits::Reaction => Queued::Reaction,
                    Waits::Input | Waits::Overwrite => Queued::Input,
                };
                self.queue.push(((queued, fact, entity), self.values.push(fact, entity, value.borrow())));
            }
        }
        Ok(())
    }

    fn read_retry(&mut self, name: &str, timer: Pending, value: Owned<'_>) -> Result<(), SaveError> {
        let (World { timers, schema, entities, tick, .. }, (fact, number)) = (&mut self.world, timer.key);
        if (timers.count(fact)..MAX_COUNT).contains(&number) || timers.get(timer.key).is_some() {
            return invalid!("retry {number} of `{name}` needs a `number` of its own, below `set`");
        } else if timer.failures == 0 {
            return invalid!("retry {number} of `{name}` must have failed");
        }
        timers.has_late |= timer.due < *tick;
        timers.insert(schema, entities, timer, value);
        Ok(())
    }

    fn check_facts(&self, name: &str, numbers: &[u32]) -> Result<(), SaveError> {
        if numbers.iter().any(|&number| number as usize >= self.world.schema.fact_count) {
            return invalid!("`{name}` is in a timer or the queue, but the game has it as an output");
        }
        Ok(())
    }
}

/// Gives an entity an output that it must not have yet, and keeps the unique indexes unique.
pub(crate) fn give(world: &mut World, output: u32, entity: Entity, value: Owned<'_>) -> Result<(), SaveError> {
    let (store, name) = (&world.stores[output as usize], || world.schema.outputs()[output as usize].info.stable_name());
    if !world.entities.is_alive(entity) {
        return invalid!("{entity} has `{}`, but is not in `entities`", name());
    } else if store.table.contains(entity.slot()) {
        return invalid!("{entity} has `{}` twice", name());
    }
    check_unique(world, output, entity, value.borrow()).map(|()| world.give(output, entity, value))
}

/// Checks that an entity without this output can have `value`.
pub(crate) fn check_unique(world: &World, output: u32, entity: Entity, value: Borrowed<'_>) -> Result<(), SaveError> {
    for index in world.unique_indexes(output) {
        if let Some(holder) = index.holder(value) {
            return invalid!("`{}` is unique, and both {holder} and {entity} have it", index.describe(value));
        }
    }
    Ok(())
}

fn check_sizes<V>(document: &Document<V>, guardrails: &Guardrails) -> Result<(), SaveError> {
    if document.tick.max(document.timers_set) >= MAX_COUNT {
        return invalid!("`tick` and `timers_set` must be below 2^63");
    }
    let sizes = [
        (Guardrail::Entities, document.entities.len().saturating_sub(1)),
        (Guardrail::Timers, document.timers.0.iter().map(|(_, timers)| timers.pending.len()).sum()),
        (
            Guardrail::QueuedInputs,
            document.queue.iter().filter(|fact| !matches!(fact.waits, Waits::Reaction | Waits::Retry { .. })).count(),
        ),
    ];
    match sizes.into_iter().find(|&(guardrail, size)| size > guardrails.limit(guardrail) as usize) {
        Some((guardrail, _)) => Err(SaveError::Guardrail { guardrail, limit: guardrails.limit(guardrail) }),
        None => Ok(()),
    }
}
