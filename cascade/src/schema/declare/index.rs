//! What the world needs of an index, whatever its key.

use std::{any::Any, cell::Cell};

use crate::{
    Entity,
    storage::{Borrowed, Rows, Table},
};

/// Makes the storage of one index.
pub type IndexInfo = fn() -> Box<dyn AnyIndex>;

/// An index as the world keeps it. The methods take whole values of the indexed output, not keys.
pub trait AnyIndex: Any + Send + Sync {
    fn insert(&mut self, entity: Entity, value: Borrowed<'_>);
    fn remove(&mut self, entity: Entity, value: Borrowed<'_>);
    fn update(&mut self, entity: Entity, previous: Borrowed<'_>, next: Borrowed<'_>);

    /// For each row from `first` on, updates the row's entity from its value in `table` to the row's value. No entity
    /// has two rows. `at_hand` is set to the entity whose key is being worked on.
    fn update_all(&mut self, table: &Table, rows: &Rows<Entity>, first: usize, at_hand: &Cell<Entity>);

    /// Adds to `moved` the rows for which [`update_all`](Self::update_all) may have anything to do.
    fn find_moved(&self, _table: &Table, rows: &Rows<Entity>, _at_hand: &Cell<Entity>, moved: &mut Vec<usize>) {
        moved.extend(0..rows.len());
    }

    /// Visits the hash of each key, or of each region at these `levels`, that is affected when one entity changes
    /// between the two `values`.
    fn changed_parts(&self, values: [Option<Borrowed<'_>>; 2], levels: u32, visit: &mut dyn FnMut(u64));

    /// Starts to load what these calls will need if each looks up its own subject.
    fn prefetch(&self, _calls: &[crate::base::Stamp]) {}

    /// Makes this index a clone of `source`, the same index in another world.
    fn copy_from(&mut self, source: &dyn AnyIndex);

    /// `None` unless the index is unique.
    fn as_unique(&self) -> Option<&dyn Unique> {
        None
    }
}

/// The operations of a unique index that find a clash of keys before it is written.
pub trait Unique {
    /// The entity that has the key of `value` now.
    fn holder(&self, value: Borrowed<'_>) -> Option<Entity>;
    fn hash_key(&self, value: Borrowed<'_>) -> u64;
    fn same_key(&self, a: Borrowed<'_>, b: Borrowed<'_>) -> bool;
    /// The output, the field and the key, as text.
    fn describe(&self, value: Borrowed<'_>) -> String;
}
