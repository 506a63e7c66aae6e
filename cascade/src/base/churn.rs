//! A hash map whose keys come and go.

use std::{hash::Hash, ops::Deref};

use hashbrown::{Equivalent, HashMap};

/// A `HashMap` that allocates only around a new peak in size.
///
/// Removals leave tombstones in a `HashMap`. When they have used up its room, it clears them in place, unless it is
/// over half full: then it doubles, perhaps long after it last grew. So a `ChurnMap` stays at least half empty.
pub(crate) struct ChurnMap<K, V> {
    map: HashMap<K, V>,
    /// The greatest size at which a key was removed.
    peak: usize,
}

impl<K, V> Default for ChurnMap<K, V> {
    fn default() -> Self {
        Self { map: HashMap::new(), peak: 0 }
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Clone for ChurnMap<K, V> {
    fn clone(&self) -> Self {
        Self { map: self.map.clone(), peak: self.peak }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        // `HashMap::clone_from` needs no hashing, but reallocates if the two maps differ in capacity.
        if source.is_empty() || self.allocation_size() > source.allocation_size() {
            self.map.clear();
            source.iter().for_each(|(key, value)| _ = self.map.insert(key.clone(), value.clone()));
        } else {
            self.map.clone_from(&source.map);
        }
    }
}

impl<K, V> Deref for ChurnMap<K, V> {
    type Target = HashMap<K, V>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.map
    }
}

impl<K: Eq + Hash, V> ChurnMap<K, V> {
    pub fn shrink(&mut self) {
        self.map.shrink_to_fit();
        self.peak = 0;
    }

    #[inline]
    pub fn get_mut(&mut self, key: &(impl Equivalent<K> + Hash + ?Sized)) -> Option<&mut V> {
        self.map.get_mut(key)
    }

    #[inline]
    pub fn get_or_insert(&mut self, key: K, value: V) -> &mut V {
        self.map.entry(key).or_insert(value)
    }

    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.map.insert(key, value)
    }

    #[inline]
    pub fn remove(&mut self, key: &(impl Equivalent<K> + Hash + ?Sized)) -> Option<V> {
        if self.map.len() > self.peak {
            self.peak = self.map.len();
            self.map.reserve(self.peak + 2);
        }
        self.map.remove(key)
    }
}
