//! The state hash.

use std::hash::Hasher;

use super::{Refusal, Simulation};
use crate::{Value, ValueHasher, schema::TypeInfo, storage::Borrowed, world::Digest};

impl Simulation {
    /// A hash of the state, which peers can compare to find out whether they have diverged.
    ///
    /// It covers outputs, entity handles, timers, waiting stacks, relevance, the seed, the tick number, and the queued
    /// inputs and reactions. It does not cover resources or derived outputs.
    ///
    /// The hash is the same on every platform and in every build. The first call goes over the whole world, and after
    /// that the engine updates the hash with each change. Floats are hashed by their bits, so `0.0` and `-0.0` differ.
    /// A field that is not a [`Value`] is hashed by its own `Hash`.
    ///
    /// # Errors
    ///
    /// If a value has a `#[value(partial_eq)]` field, which has no hash, or a tick has begun and not committed.
    pub fn state_hash(&mut self) -> Result<u64, Refusal> {
        self.check_between_ticks()?;
        let mut digest = self.digest();
        self.queue.for_each(self.engine.facts(), |place, (queued, fact, entity, value)| {
            digest.add(&self.world.schema, fact, (place, queued, entity), value);
        });
        self.finish_hash(digest)
    }

    /// The hash without the queue.
    #[cfg(feature = "serde")]
    pub(super) fn world_hash(&mut self) -> Result<u64, Refusal> {
        let digest = self.digest();
        self.finish_hash(digest)
    }

    fn digest(&mut self) -> Digest {
        let digest = self.world.watch.digest.take().unwrap_or_else(|| Digest::of(&self.world));
        self.world.watch.digest.insert(digest).clone()
    }

    fn finish_hash(&mut self, digest: Digest) -> Result<u64, Refusal> {
        let Some(sum) = digest.sum() else { return Err(Refusal::Unhashable(self.unhashable_type())) };
        let mut hasher = ValueHasher::new();
        (sum, self.world.tick, self.world.seed, self.world.entities.slots(), &self.world.births)
            .hash_value(&mut hasher);
        Ok(hasher.finish())
    }

    #[cold]
    fn unhashable_type(&mut self) -> String {
        let Self { world, queue, engine, .. } = self;
        let fact = |fact: u32| world.schema.types[fact as usize].info;
        let outputs = (world.stores.iter().zip(world.schema.outputs()))
            .flat_map(|(store, output)| store.iter(&world.entities).map(|(_, value)| (output.info, value)));
        let timers = world.timers.iter().map(|(timer, value)| (fact(timer.key.0), value));
        let queued = queue.contents(engine.facts()).map(|(_, number, _, value)| (fact(number), value));
        let has_gap = |&(_, value): &(&TypeInfo, Borrowed<'_>)| {
            let mut hasher = ValueHasher::new();
            value.hash(&mut hasher);
            hasher.has_gap()
        };
        outputs.chain(timers).chain(queued).find(has_gap).expect("the digest has a gap").0.name.to_string()
    }
}
