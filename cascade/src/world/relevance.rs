//! How much the host cares about each entity.

/// How much an entity matters now, as the host sees it. A new entity is `Hidden(0)`.
///
/// The score orders [`Admission::RelevantFirst`](crate::Admission::RelevantFirst), highest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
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
