//! Which entities lose their inputs because the host has destroyed them.
//!
//! A veto of `Destroy` may depend on any fact of the step, so inputs cannot wait for its answer. They are
//! rejected first. If a veto then spares their entity, the tick starts again and takes them.

use std::mem;

use super::FactStore;
use crate::{
    Entity,
    base::{Bitset, Origin, Stamp},
    schema::DESTROY,
    world::Entities,
};

#[derive(Default)]
pub(crate) struct Doomed {
    /// The slots of the entities whose other inputs are rejected.
    slots: Bitset,
    has_any: bool,
    /// The slots of those that a veto has spared in the tries that led to this one.
    spared: Bitset,
    /// Whether the last try has added to `spared`, so that the next one keeps them.
    has_spared_more: bool,
}

impl Doomed {
    /// Starts a try at a tick.
    #[inline]
    pub fn begin(&mut self, store: &FactStore, entities: &Entities) {
        if self.has_any || !store.lists.get(DESTROY).is_empty() {
            self.find(store, entities);
        }
    }

    #[inline(never)]
    fn find(&mut self, store: &FactStore, entities: &Entities) {
        if !mem::take(&mut self.has_spared_more) {
            self.spared.clear();
        }
        self.slots.clear();
        self.has_any = false;
        for Stamp { entity, .. } in store.lists.get(DESTROY).heads().iter().filter(|&stamp| is_input(stamp)) {
            if entity != Entity::GLOBAL && entities.is_alive(entity) && !self.spared.contains(entity.slot()) {
                self.has_any |= self.slots.insert(entity.slot());
            }
        }
    }

    #[inline]
    pub fn has_any(&self) -> bool {
        self.has_any
    }

    /// Whether this fact, which is no `Destroy`, is rejected.
    #[inline]
    pub fn rejects(&self, stamp: Stamp) -> bool {
        is_input(stamp) && self.slots.contains(stamp.entity.slot())
    }

    /// Tells, once a step's facts are closed, whether an entity that has lost inputs outlives it.
    /// The next try will take those inputs.
    #[inline]
    pub fn spare_survivors(&mut self, store: &FactStore) -> bool {
        self.has_any && self.end_first_step(store)
    }

    #[inline(never)]
    fn end_first_step(&mut self, store: &FactStore) -> bool {
        store.lists.get(DESTROY).heads().iter().for_each(|stamp| self.slots.remove(stamp.entity.slot()));
        let dropped = store.archive.facts().filter(|&fact| fact != DESTROY).map(|fact| store.archive.rows(fact));
        for stamp in dropped.flat_map(|rows| rows.heads().iter()) {
            if self.rejects(stamp) {
                self.spared.insert(stamp.entity.slot());
                self.has_spared_more = true;
            }
        }
        // Later steps have no inputs.
        self.slots.clear();
        self.has_any = false;
        self.has_spared_more
    }
}

#[inline]
fn is_input(stamp: Stamp) -> bool {
    stamp.is_root() && stamp.origin() == Origin::Input
}
