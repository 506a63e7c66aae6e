//! Writes the host's overwrites, before the first step of their frame.

use std::cmp::Reverse;

use super::{
    Flow, Hook, TickState,
    failure::{Culprits, Fault},
    queue::Roots,
};
use crate::{
    Cause, Entity,
    base::{AtHand, Panics, Stamp},
    facts::{Doomed, FactStore},
    schema::Unique,
    storage::Stacks,
    world::World,
};

#[derive(Default)]
pub(super) struct Overwriter {
    /// The running try's overwrites, sorted by output and entity within each frame. The last frame starts at `first`.
    pub applied: Vec<Applied>,
    first: usize,
    /// Kept for their capacity.
    chosen: Vec<Applied>,
    clones: Stacks,
}

#[derive(Clone, Copy)]
pub(super) struct Applied {
    /// The output and the entity.
    pub target: (u32, Entity),
    /// Its position in the queue.
    pub position: usize,
    /// Whether the overwrite gives its entity a unique key that the entity does not have yet.
    takes_key: bool,
}

impl Applied {
    pub fn root(self) -> Stamp {
        Stamp::of_overwrite(self.target.1, self.position)
    }
}

impl Overwriter {
    /// Finds the running frame's newest overwrite of each output and entity. Overwrites for dead or doomed entities are
    /// rejected, as inputs are.
    #[inline(never)]
    pub fn choose(&mut self, facts: &mut FactStore, world: &World, roots: &Roots, doomed: &Doomed) -> &[Applied] {
        let mut chosen = std::mem::take(&mut self.chosen);
        for position in roots.running_overwrites() {
            let (output, entity, _) = roots.overwrite(&world.schema, position);
            if world.entities.is_alive(entity) && !doomed.contains(entity) {
                chosen.push(Applied { target: (output, entity), position, takes_key: false });
            } else {
                facts.counts.rejected += 1;
            }
        }
        chosen.sort_unstable_by_key(|applied| (applied.target, Reverse(applied.position)));
        chosen.dedup_by_key(|applied| applied.target);
        self.first = self.applied.len();
        self.applied.append(&mut chosen);
        self.chosen = chosen;
        &self.applied[self.first..]
    }

    /// Writes the overwrites that `choose` has found.
    #[inline(never)]
    pub fn apply(&mut self, state: &mut TickState, world: &mut World, roots: &Roots, hook: &mut impl Hook) -> Flow {
        let (transaction, mut flow) = (&mut state.transaction, Ok(()));
        transaction.allow_repeats();
        // All entities give up their old keys before any takes a new key, so that two can swap.
        for applied in &mut self.applied[self.first..] {
            let (output, entity, value) = roots.overwrite(&world.schema, applied.position);
            let at_hand = AtHand::Stamped(applied.root());
            let next = Panics::handle(at_hand, || {
                hook.trace_mut().into_iter().for_each(|trace| trace.note_overwrite((output, entity, value)));
                applied.takes_key = world.unique_indexes(output).any(|index| index.holder(value) != Some(entity));
                (!applied.takes_key).then(|| self.clones.duplicate(output, value))
            });
            transaction.set(world, output, entity, next);
            world.panics.raise();
        }
        for applied in self.applied[self.first..].iter().filter(|applied| applied.takes_key) {
            let (output, entity, value) = roots.overwrite(&world.schema, applied.position);
            let at_hand = AtHand::Stamped(applied.root());
            let taken = |index: &dyn Unique| index.holder(value).map(|holder| (holder, index.describe(value)));
            if let Some((holder, key)) = Panics::handle(at_hand, || world.unique_indexes(output).find_map(taken)) {
                flow = hook.fail(|| [self.clash(output, [holder, entity], key)]);
            } else {
                transaction.create(
                    world,
                    output,
                    entity,
                    Panics::handle(at_hand, || self.clones.duplicate(output, value)),
                );
                world.panics.raise();
            }
        }
        flow
    }

    fn clash(&self, output: u32, entities: [Entity; 2], key: String) -> Fault {
        let overwrites = entities.iter().filter_map(|&entity| find(&self.applied[self.first..], (output, entity)));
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
