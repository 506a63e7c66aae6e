//! Maps from keys to entities.

use std::{borrow::Borrow, hash::Hash};

use super::lists::{List, Lists, Members};
use crate::{
    Entity,
    base::{ChurnMap, clone_fields},
    storage::prefetch,
};

/// Any number of entities for each key, in slot order. Each entity has a payload `P`.
pub(super) struct Buckets<K, P> {
    map: ChurnMap<K, List>,
    lists: Lists<P>,
}

impl<K, P> Default for Buckets<K, P> {
    fn default() -> Self {
        Self { map: ChurnMap::default(), lists: Lists::default() }
    }
}

clone_fields!([K: Clone + Eq + Hash, P: Clone] Buckets<K, P>: map, lists);

impl<K: Eq + Hash, P> Buckets<K, P> {
    #[inline]
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Members<'_, P>
    where
        K: Borrow<Q>,
    {
        self.lists.members(self.map.get(key).copied().unwrap_or(List::EMPTY))
    }

    /// Starts to load the members of `key`.
    #[inline]
    pub fn prefetch(&self, key: &K) {
        if let Some(run) = self.list(key).and_then(|&list| self.lists.only_run(list)) {
            prefetch(run.as_ptr());
            prefetch(run.as_ptr_range().end.wrapping_byte_sub(1));
        }
    }

    #[inline]
    pub fn list(&self, key: &K) -> Option<&List> {
        self.map.get(key)
    }

    /// Whether it has too many keys to stay in the cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.map.len() > 10_000
    }

    #[inline]
    pub fn lists(&self) -> &Lists<P> {
        &self.lists
    }
}

impl<K: Clone + Eq + Hash, P: Clone> Buckets<K, P> {
    pub fn insert(&mut self, key: &K, entity: Entity, payload: P) {
        let list = match self.map.get_mut(key) {
            Some(list) => list,
            None => self.map.get_or_insert(key.clone(), List::EMPTY),
        };
        self.lists.insert(list, entity, payload);
    }

    /// Removes an entity that is under `key`.
    pub fn remove(&mut self, key: &K, entity: Entity) {
        let list = self.map.get_mut(key).expect("a key is equal to itself");
        self.lists.remove(list, entity);
        if list.is_empty() {
            self.map.remove(key);
        }
    }

    /// Changes the payload of a member. `list` must have been looked up after its last insertion or removal.
    #[inline]
    pub fn set(&mut self, list: List, entity: Entity, payload: P) {
        self.lists.set(list, entity, payload);
    }
}

/// One entity for each key.
pub(super) struct Owners<K> {
    map: ChurnMap<K, Entity>,
    /// Entities whose key another entity took before they gave it up. Empty once a write is complete.
    displaced: Buckets<K, ()>,
}

impl<K> Default for Owners<K> {
    fn default() -> Self {
        Self { map: ChurnMap::default(), displaced: Buckets::default() }
    }
}

clone_fields!([K: Clone + Eq + Hash] Owners<K>: map, displaced);

impl<K: Clone + Eq + Hash> Owners<K> {
    #[inline]
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<Entity>
    where
        K: Borrow<Q>,
    {
        self.map.get(key).copied()
    }

    #[inline]
    pub fn insert(&mut self, key: &K, entity: Entity) {
        if let Some(owner) = self.map.insert(key.clone(), entity) {
            self.displaced.insert(key, owner, ());
        }
    }

    /// Removes an entity that is under `key`.
    pub fn remove(&mut self, key: &K, entity: Entity) {
        let Some(&(other, ())) = self.displaced.get(key).next() else {
            self.map.remove(key);
            return;
        };
        let owner = self.map.get_mut(key).expect("a key is equal to itself");
        if *owner == entity {
            *owner = other;
            self.displaced.remove(key, other);
        } else {
            self.displaced.remove(key, entity);
        }
    }
}
