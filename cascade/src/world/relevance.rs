//! How much each entity matters, and the sets of awake entities that follow from that.
//!
//! The world keeps each entity's relevance in a list. If the schema has the output `Relevance`, the list only mirrors
//! that output, and is no state of its own. Otherwise the host sets the list.

use super::{Edit, World};
use crate::{Entity, base::is_present};

/// How much an entity matters now. An entity that has been given none is `Hidden(0)`.
///
/// The host sets it with [`Simulation::set_relevance`](crate::Simulation::set_relevance). It is also an output, so
/// rules can read it as `Option<&Relevance>`, commit it or derive it.
///
/// The number is a score. A budget with [`Admission::RelevantFirst`](crate::Admission::RelevantFirst) serves the
/// entities with the highest scores first.
#[crate::output(name = "cascade::Relevance")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Relevance {
    /// `each_tick` rules and `also_when_missing` skip the entity, at no cost. Facts still reach it.
    Dormant,
    /// Simulated, but out of sight.
    Hidden(u16),
    /// In sight.
    Visible(u16),
}

impl Default for Relevance {
    fn default() -> Self {
        Self::Hidden(0)
    }
}

impl World {
    #[inline]
    pub fn relevance(&self, slot: u32) -> Relevance {
        self.relevances.get(slot as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub(super) fn is_awake(&self, slot: u32) -> bool {
        self.relevance(slot) != Relevance::Dormant
    }

    /// The number of the output `Relevance`, if the schema has it.
    #[inline]
    pub fn relevance_output(&self) -> Option<u32> {
        is_present(self.relevance_output).then_some(self.relevance_output)
    }

    /// The relevance that the host has set, which saves and the hash must keep besides the outputs.
    pub fn relevance_by_host(&self, slot: u32) -> Relevance {
        if self.relevance_output().is_none() { self.relevance(slot) } else { Relevance::default() }
    }

    /// Sets the relevance of a living entity that has no output `Relevance`, and tells the watchers.
    pub fn set_relevance(&mut self, entity: Entity, next: Relevance) {
        let previous = self.relevance(entity.slot());
        if next != previous {
            self.watch.tell(&self.schema, || Edit::Relevance { entity, previous, next });
            self.store_relevance(entity, next);
        }
    }

    /// Updates the list after a write of the entity's output `Relevance`.
    #[inline(never)]
    pub(super) fn follow_relevance(&mut self, entity: Entity) {
        let table = self.stores[self.relevance_output as usize].table.of::<Relevance>();
        let relevance = table.get(entity.slot()).copied().unwrap_or_default();
        self.store_relevance(entity, relevance);
    }

    #[inline(never)]
    pub(super) fn store_relevance(&mut self, entity: Entity, relevance: Relevance) {
        let (slot, is_awake) = (entity.slot(), relevance != Relevance::Dormant);
        if is_awake != self.is_awake(slot) {
            if entity != Entity::GLOBAL {
                self.living.set_awake(slot, is_awake);
            }
            self.holdings.of(slot).for_each(|output| self.stores[output as usize].holders.set_awake(slot, is_awake));
        }
        self.relevances.resize(self.entities.slots(), Relevance::default());
        self.relevances[slot as usize] = relevance;
    }
}
