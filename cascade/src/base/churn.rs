//! A hash map whose keys come and go.

use std::{hash::Hash, ops::Deref};

use hashbrown::{Equivalent, HashMap};

/// Allocates only around a new peak in size.
///
/// Removals leave tombstones in a `HashMap`. When they have used up its room it clears them in place,
/// unless it is over half full: then it doubles, perhaps long after it last grew. This one stays half empty.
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

impl<K, V> Deref for ChurnMap<K, V> {
    type Target = HashMap<K, V>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.map
    }
}

impl<K: Eq + Hash, V> ChurnMap<K, V> {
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
