//! What every other layer uses: entities, stamps, small containers, and how values are compared.

mod bitset;
mod churn;
mod copy;
mod each;
mod entity;
mod field;
mod hasher;
mod marks;
mod number_set;
pub(crate) mod panics;
mod pool;
mod scratch_map;
mod sorter;
mod stamp;
mod text;
mod tuples;
mod value;

pub(crate) use bitset::{Bitset, ones};
pub(crate) use churn::ChurnMap;
pub(crate) use copy::{clone_fields, copy};
pub(crate) use each::each;
pub use entity::Entity;
pub use field::{ByHash, ByPartialEq, ByValue, FieldType, Generated, Priority, Uncompared, Way};
pub use hasher::ValueHasher;
pub(crate) use marks::{Marker, Marks};
pub(crate) use number_set::{NumberSet, Numbers};
pub(crate) use panics::{AtHand, Panics, Payload};
pub(crate) use pool::Pool;
pub(crate) use scratch_map::{Array, Cells, ScratchMap, with_cells};
pub(crate) use sorter::Sorter;
pub use stamp::Order;
pub(crate) use stamp::{Origin, Stamp};
pub(crate) use text::{SHOWN, abridge, write_list};
pub(crate) use tuples::for_each_tuple;
pub use value::Value;

/// Marks the absence of an index, in tables where an `Option` would take twice the room.
pub(crate) const NONE: u32 = u32::MAX;

/// Whether `index` is a real index. [`NONE`] has the top bit set, and no list is long enough to need that bit.
#[inline]
pub(crate) const fn is_present(index: u32) -> bool {
    index < 1 << 31
}
