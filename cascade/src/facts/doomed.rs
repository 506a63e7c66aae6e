//! Which entities lose their inputs because the host has destroyed them.
//!
//! A veto of `Destroy` may depend on any fact of the step, so inputs cannot wait for the veto's answer. They are
//! rejected first. If a veto then spares their entity, the tick starts again and accepts them.

use super::FactStore;
use crate::{
    Entity,
    base::{Bitset, Origin, Stamp},
    schema::DESTROY,
    world::Entities,
};

#[derive(Default)]
pub(crate) struct Doomed {
    /// The host's `Destroy` facts that reject other inputs in the running step, and their entities' slots.
    destroys: Vec<Stamp>,
    slots: Bitset,
    /// How many facts had been rejected when the step began.
    rejected: u32,
    /// The numbers of the `Destroy` inputs that a veto has stopped, in the tries that led to this one.
    vetoed: Bitset,
}

impl Doomed {
    /// Starts the first step of a frame.
    #[inline]
    pub fn begin(&mut self, store: &FactStore, entities: &Entities) {
        if !store.lists.get(DESTROY).is_empty() {
            self.find(store, entities);
        }
    }

    #[inline(never)]
    fn find(&mut self, store: &FactStore, entities: &Entities) {
        let is_mortal = |entity: Entity| entity != Entity::GLOBAL && entities.is_alive(entity);
        for stamp in store.lists.get(DESTROY).heads().iter().filter(|&it| is_input(it) && is_mortal(it.entity)) {
            if !self.vetoed.contains(stamp.root_number() as u32) {
                self.destroys.push(stamp);
                self.slots.insert(stamp.entity.slot());
            }
        }
        self.rejected = store.counts.rejected;
    }

    #[inline]
    pub fn has_any(&self) -> bool {
        !self.destroys.is_empty()
    }

    /// Whether a living entity loses its inputs and overwrites.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.slots.contains(entity.slot())
    }

    /// Whether the fact with this stamp is rejected. The fact must not be a `Destroy`.
    #[inline]
    pub fn rejects(&self, stamp: Stamp) -> bool {
        is_input(stamp) && self.contains(stamp.entity)
    }

    /// Once a step's facts are closed, returns whether an entity that may have lost inputs survives the step.
    /// The next try will accept that entity's inputs.
    #[inline]
    pub fn spare_survivors(&mut self, store: &FactStore) -> bool {
        self.has_any() && self.end_step(store)
    }

    #[inline(never)]
    fn end_step(&mut self, store: &FactStore) -> bool {
        let mut has_survivor = false;
        if store.counts.rejected > self.rejected {
            store.lists.get(DESTROY).heads().iter().for_each(|stamp| self.slots.remove(stamp.entity.slot()));
            for destroy in self.destroys.iter().filter(|destroy| self.slots.contains(destroy.entity.slot())) {
                has_survivor |= self.vetoed.insert(destroy.root_number() as u32);
            }
        }
        self.reset();
        has_survivor
    }

    /// Forgets the running step.
    pub fn reset(&mut self) {
        self.destroys.clear();
        self.slots.clear();
    }

    /// Forgets the vetoes of earlier tries, because the next try has other roots.
    pub fn forget_vetoes(&mut self) {
        self.vetoed.clear();
    }
}

#[inline]
fn is_input(stamp: Stamp) -> bool {
    stamp.is_root() && stamp.origin() == Origin::Input
}
