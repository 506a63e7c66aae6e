//! How much the host cares about each entity.

use super::{Edit, World};
use crate::Entity;

/// How much an entity matters now, as the host sees it. A new entity is `Hidden(0)`.
///
/// The score orders [`Admission::RelevantFirst`](crate::Admission::RelevantFirst), highest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Relevance {
    /// `each_tick` rules and `also_when_missing` skip it, at no cost. Facts still reach it.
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

    /// Sets the relevance of a living entity.
    pub fn set_relevance(&mut self, entity: Entity, relevance: Relevance) {
        let (slot, is_awake) = (entity.slot(), relevance != Relevance::Dormant);
        let previous = self.relevance(slot);
        self.watch.tell(&self.schema, || Edit::Relevance { entity, previous, next: relevance });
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
