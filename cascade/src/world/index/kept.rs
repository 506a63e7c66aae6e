//! Keeps an index in step with its table, even if a key panics.
//!
//! A key that panics leaves its index half updated. The index is then *set aside*: it is dropped, the write goes on
//! without it, and whoever needs it next builds it again from the table.

use std::{cell::Cell, sync::OnceLock};

use crate::{
    Entity,
    base::{AtHand, Panics, Stamp},
    schema::{AnyIndex, IndexInfo, Unique},
    world::{Entities, Store, World},
};

pub(in crate::world) struct KeptIndex {
    /// Empty while the index is set aside.
    index: OnceLock<Box<dyn AnyIndex>>,
    create: IndexInfo,
    pub is_unique: bool,
}

impl KeptIndex {
    pub fn new(create: IndexInfo) -> Self {
        let index = create();
        Self { is_unique: index.as_unique().is_some(), index: index.into(), create }
    }

    #[inline]
    pub fn get(&self, store: &Store, entities: &Entities) -> &dyn AnyIndex {
        &**self.index.get_or_init(|| {
            let mut index = (self.create)();
            store.iter(entities).for_each(|(entity, value)| index.insert(entity, value));
            index
        })
    }

    /// Runs `write` on the index, unless it is set aside.
    #[inline]
    pub fn write(&mut self, output: u32, panics: &mut Panics, write: impl FnOnce(&mut dyn AnyIndex, &Cell<Entity>)) {
        if let Some(index) = self.index.get_mut()
            && panics.catch_among(output, |at_hand| write(&mut **index, at_hand)).is_none()
        {
            self.index.take();
        }
    }

    /// Builds the index again, in no more memory than it needs.
    pub fn rebuild(&mut self, store: &Store, entities: &Entities) {
        self.index.take();
        self.get(store, entities);
    }

    pub fn copy_from(&mut self, source: &Self) {
        match (self.index.get_mut(), source.index.get()) {
            (Some(ours), Some(theirs)) => ours.copy_from(&**theirs),
            _ => _ = self.index.take(),
        }
    }
}

impl Store {
    /// Before `entity` gets a value, rebuilds the indexes that are set aside, so that a bad key cannot slip past them.
    /// Once something has panicked, the write will be undone, so no index is rebuilt.
    #[inline]
    pub(in crate::world) fn mend_indexes(
        &self,
        entities: &Entities,
        (output, entity): (u32, Entity),
        panics: &mut Panics,
    ) {
        for kept in &self.indexes {
            if kept.index.get().is_none() && panics.is_empty() {
                panics.catch(AtHand::Output(output, entity), || _ = kept.get(self, entities));
            }
        }
    }
}

impl World {
    #[inline]
    pub fn has_indexes(&self, output: u32) -> bool {
        !self.stores[output as usize].indexes.is_empty()
    }

    pub fn indexes(&self, output: u32) -> impl Iterator<Item = &dyn AnyIndex> {
        let store = &self.stores[output as usize];
        store.indexes.iter().map(|kept| kept.get(store, &self.entities))
    }

    /// Calls [`AnyIndex::prefetch`] on the indexes of `output` that are not set aside.
    pub fn prefetch_indexes(&self, output: u32, calls: &[Stamp]) {
        let indexes = self.stores[output as usize].indexes.iter().filter_map(|kept| kept.index.get());
        indexes.for_each(|index| index.prefetch(calls));
    }

    #[inline]
    pub fn unique_indexes(&self, output: u32) -> impl Iterator<Item = &dyn Unique> {
        let store = &self.stores[output as usize];
        let unique = store.indexes.iter().filter(|kept| kept.is_unique);
        unique.filter_map(|kept| kept.get(store, &self.entities).as_unique())
    }
}
