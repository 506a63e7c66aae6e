//! Writes the host's overwrites, before the first step of each try.

use std::cmp::Reverse;

use super::{
    Flow, Hook, Queue, TickState,
    failure::{Culprits, Fault},
};
use crate::{
    Cause, Entity,
    base::{Origin, Stamp},
    schema::{DESTROY, Unique},
    storage::Stacks,
    world::{Store, World},
};

#[derive(Default)]
pub(super) struct Overwriter {
    /// Those that the last try with overwrites has applied, by output and entity.
    applied: Vec<Applied>,
    /// The root of the one that is being written, which is at fault if a field panics.
    pub suspect: Option<Stamp>,
    /// Kept for their capacity.
    destroyed: Vec<Entity>,
    clones: Stacks,
}

#[derive(Clone, Copy)]
pub(super) struct Applied {
    /// The output and the entity.
    pub target: (u32, Entity),
    /// Its position in the queue.
    pub position: usize,
    /// Whether it gives its entity a unique key that is new to it.
    takes_key: bool,
}

impl Applied {
    pub fn root(self) -> Stamp {
        Stamp::of_overwrite(self.target.1, self.position)
    }
}

impl Overwriter {
    /// The overwrites that the running try has applied.
    #[inline]
    pub fn applied(&self, queue: &Queue) -> &[Applied] {
        if queue.overwrite_count() == 0 { &[] } else { &self.applied }
    }

    /// The queue keeps the values, for a retry or to hand them back.
    #[inline(never)]
    pub fn apply(&mut self, state: &mut TickState, world: &mut World, queue: &Queue, hook: &mut impl Hook) -> Flow {
        self.choose(state, world, queue);
        let (transaction, mut flow) = (&mut state.transaction, Ok(()));
        transaction.allow_repeats();
        // All give up their keys before any takes one, so that two can swap.
        for applied in &mut self.applied {
            let (output, entity, value) = queue.overwrite(&world.schema, applied.position);
            self.suspect = Some(applied.root());
            applied.takes_key =
                unique_indexes(&world.stores[output as usize]).any(|index| index.holder(value) != Some(entity));
            let next = (!applied.takes_key).then(|| self.clones.duplicate(output, value));
            transaction.set(world, output, entity, next);
        }
        for applied in self.applied.iter().filter(|applied| applied.takes_key) {
            let (output, entity, value) = queue.overwrite(&world.schema, applied.position);
            self.suspect = Some(applied.root());
            let taken = |index: &dyn Unique| index.holder(value).map(|holder| (holder, index.describe(value)));
            let clash = unique_indexes(&world.stores[output as usize]).find_map(taken);
            match clash {
                None => transaction.create(world, output, entity, self.clones.duplicate(output, value)),
                Some((holder, key)) => flow = hook.fail(|| self.clash(output, [holder, entity], key)),
            }
        }
        self.suspect = None;
        flow
    }

    /// Finds the newest overwrite of each output and entity, and rejects them as any other input would be.
    fn choose(&mut self, TickState { facts, .. }: &mut TickState, world: &World, queue: &Queue) {
        let by_host = facts.lists.get(DESTROY).heads().iter().filter(|stamp| stamp.origin() == Origin::Input);
        self.destroyed.clear();
        self.destroyed.extend(by_host.map(|stamp| stamp.entity).filter(|&entity| entity != Entity::GLOBAL));
        self.destroyed.sort_unstable();
        self.applied.clear();
        for position in 0..queue.overwrite_count() {
            let (output, entity, _) = queue.overwrite(&world.schema, position);
            if world.entities.is_alive(entity) && self.destroyed.binary_search(&entity).is_err() {
                self.applied.push(Applied { target: (output, entity), position, takes_key: false });
            } else {
                facts.counts.rejected += 1;
            }
        }
        self.applied.sort_unstable_by_key(|applied| (applied.target, Reverse(applied.position)));
        self.applied.dedup_by_key(|applied| applied.target);
    }

    fn clash(&self, output: u32, entities: [Entity; 2], key: String) -> Fault {
        let overwrites = entities.iter().filter_map(|&entity| find(&self.applied, (output, entity)));
        let culprits = Culprits::Facts(overwrites.filter(|applied| applied.takes_key).map(Applied::root).collect());
        Fault { entity: Some(entities[1]), ..Fault::new(Cause::Clash { key, entities }, culprits) }
    }
}

/// The overwrite of this output and entity.
pub(super) fn find(applied: &[Applied], target: (u32, Entity)) -> Option<Applied> {
    applied.binary_search_by_key(&target, |applied| applied.target).ok().map(|found| applied[found])
}

/// The overwrites of one output.
pub(super) fn of_output(applied: &[Applied], output: u32) -> &[Applied] {
    let [start, end] = [output, output + 1].map(|bound| applied.partition_point(|applied| applied.target.0 < bound));
    &applied[start..end]
}

fn unique_indexes(store: &Store) -> impl Iterator<Item = &dyn Unique> {
    store.indexes.iter().filter_map(|index| index.as_unique())
}
