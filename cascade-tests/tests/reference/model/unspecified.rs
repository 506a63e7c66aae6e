//! The orders that the contract calls unspecified.
//!
//! The model takes them at random, so a comparison that depends on one fails whatever the engine's choice is.

use std::collections::VecDeque;

use super::World;

impl World {
    pub fn shuffled<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        self.shuffler().shuffle(&mut items);
        items
    }

    /// Merges the lists, and keeps only the order within each.
    pub fn interleaved<T>(&self, lists: Vec<Vec<T>>) -> Vec<T> {
        let turns = self.shuffled(lists.iter().enumerate().flat_map(|(list, items)| vec![list; items.len()]));
        let mut lists = Vec::from_iter(lists.into_iter().map(VecDeque::from));
        turns.into_iter().filter_map(|list| lists[list].pop_front()).collect()
    }

    fn shuffler(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.seed ^ self.tick << 32)
    }
}
