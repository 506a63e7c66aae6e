//! Checks a step's plans against the unique indexes, as the state would be after their write.

use std::cell::Cell;

use hashbrown::{HashSet, HashTable, hash_table::Entry};

use super::{
    Flow, Hook, TickState,
    failure::{Culprits, Fault},
};
use crate::{
    Cause, Entity,
    base::{Panics, Stamp},
    facts::Outbox,
    schema::{DESTROY, Unique},
    storage::{Borrowed, Heads},
    world::World,
};

/// Working memory, kept for its capacity.
#[derive(Default)]
pub(super) struct UniqueCheck {
    /// The entities that give up their key, or whose final value has been seen already.
    settled: HashSet<Entity>,
    /// The planned values that take a new key. Each entry is whether the value is a creation, and its row.
    by_key: HashTable<(bool, usize)>,
    claims: Vec<(bool, usize)>,
}

/// Two entities that would have the same key. The second has planned to take that key.
struct Clash {
    key: String,
    entities: [Entity; 2],
    first_has_planned: bool,
}

impl UniqueCheck {
    /// Checks a step, whose destroyed entities give up their keys.
    #[inline]
    pub fn check(&mut self, state: &mut TickState, world: &World, hook: &mut impl Hook) -> Flow {
        if world.has_unique_index { self.check_outputs(state, world, usize::MAX, hook) } else { Ok(()) }
    }

    /// Checks what a derived rule has planned.
    pub fn check_plans(&mut self, state: &mut TickState, world: &World, hook: &mut impl Hook) -> Flow {
        if world.has_unique_index { self.check_outputs(state, world, 0, hook) } else { Ok(()) }
    }

    /// Only the first `deaths` of the `Destroy` facts give up their entities' keys.
    #[inline(never)]
    fn check_outputs(&mut self, state: &mut TickState, world: &World, deaths: usize, hook: &mut impl Hook) -> Flow {
        let (mut flow, TickState { facts, outbox, planned, .. }) = (Ok(()), state);
        let destroyed = facts.lists.get(DESTROY).heads();
        let destroyed = destroyed.take(deaths.min(destroyed.len()));
        planned.sort_unstable();
        planned.dedup();
        for &output in &*planned {
            for index in world.unique_indexes(output) {
                let clashes = Panics::handle_among(output, |at_hand| {
                    self.find_clashes(destroyed, outbox, world, (output, index), at_hand)
                });
                if !clashes.is_empty() {
                    flow = hook.fail(|| clashes.into_iter().map(|clash| clash.into_fault(world, output)));
                }
            }
        }
        flow
    }

    fn find_clashes(
        &mut self,
        destroyed: Heads<'_, Stamp>,
        outbox: &mut Outbox,
        world: &World,
        (output, index): (u32, &dyn Unique),
        at_hand: &Cell<Entity>,
    ) -> Vec<Clash> {
        let Self { settled, by_key, claims } = self;
        let (plan, table) = (&mut outbox.plans[output as usize], &world.stores[output as usize].table);
        let (updated, created) = (&*plan.updated.rows(), &*plan.created.rows());
        let planned = |(is_created, row): (bool, usize)| -> (Entity, Borrowed<'_>) {
            let rows = if is_created { created } else { updated };
            at_hand.set(rows.head(row));
            (rows.head(row), rows.value(row))
        };
        let mut clashes = Vec::new();
        if updated.is_empty() && created.is_empty() {
            return clashes;
        }

        settled.extend(destroyed.iter().map(|stamp| stamp.entity));
        settled.extend(outbox.removals.get_mut().iter().filter(|removal| removal.0 == output).map(|removal| removal.1));
        // Backwards, since a committer's value replaces a bundle's.
        claims
            .extend((0..created.len()).rev().map(|row| (true, row)).filter(|&claim| settled.insert(planned(claim).0)));
        claims.extend((0..updated.len()).rev().map(|row| (false, row)).filter(|&claim| {
            let (entity, next) = planned(claim);
            !table.get(entity.slot()).is_some_and(|previous| index.same_key(previous, next)) && settled.insert(entity)
        }));

        while let Some(claim) = claims.pop() {
            let (entity, value) = planned(claim);
            let same = |&other: &(bool, usize)| index.same_key(planned(other).1, value);
            let rival = match index.holder(value).filter(|holder| !settled.contains(holder)) {
                Some(holder) => Some((holder, false)),
                None => match by_key.entry(index.hash_key(value), same, |&other| index.hash_key(planned(other).1)) {
                    Entry::Occupied(entry) => Some((planned(*entry.get()).0, true)),
                    Entry::Vacant(entry) => {
                        entry.insert(claim);
                        None
                    }
                },
            };
            if let Some((rival, first_has_planned)) = rival {
                clashes.push(Clash { key: index.describe(value), entities: [rival, entity], first_has_planned });
            }
        }
        // An entity that is refused its new key keeps its old key, which another entity may have claimed.
        let mut next = 0;
        while let Some(&Clash { entities: [_, refused], .. }) = clashes.get(next) {
            let same = |kept, &other: &(bool, usize)| index.same_key(planned(other).1, kept);
            if let Some(kept) = table.get(refused.slot())
                && let Ok(entry) = by_key.find_entry(index.hash_key(kept), |other| same(kept, other))
            {
                let entities = [refused, planned(entry.remove().0).0];
                clashes.push(Clash { key: index.describe(kept), entities, first_has_planned: false });
            }
            next += 1;
        }
        // Removes the entries one by one, since `clear` takes time for all the capacity that the largest tick has left.
        for claim in (0..created.len()).map(|row| (true, row)).chain((0..updated.len()).map(|row| (false, row))) {
            let (entity, value) = planned(claim);
            if settled.remove(&entity) {
                _ = by_key
                    .find_entry(index.hash_key(value), |&other| planned(other).0 == entity)
                    .map(|entry| entry.remove());
            }
        }
        destroyed.iter().for_each(|stamp| _ = settled.remove(&stamp.entity));
        outbox.removals.get_mut().iter().for_each(|removal| _ = settled.remove(&removal.1));
        by_key.clear();
        clashes
    }
}

impl Clash {
    fn into_fault(self, world: &World, output: u32) -> Fault {
        let Self { key, entities, first_has_planned } = self;
        let planners = entities.iter().rev().take(1 + usize::from(first_has_planned));
        let culprits = Culprits::Changes(planners.map(|&entity| (output, entity)).collect());
        let committer = world.schema.committers_of(output).next().filter(|_| world.entities.is_alive(entities[1]));
        let rule = committer.map(|(number, _)| number);
        Fault { rule, entity: Some(entities[1]), ..Fault::new(Cause::Clash { key, entities }, culprits) }
    }
}
