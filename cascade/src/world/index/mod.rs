//! Indexes on the fields of outputs. Only the world writes them, along with the values.

mod buckets;
mod cells;
mod kept;
mod keys;
mod lists;
mod point;
mod regions;
mod runs;
mod spatial;
mod treaps;

pub(super) use kept::KeptIndex;
pub use keys::{MultiIndex, MultiView, UniqueIndex, UniqueView};
pub use point::Point;
pub use spatial::{SpatialIndex, SpatialView};

use std::{
    any::Any,
    cell::Cell,
    hash::{Hash, Hasher},
    ops::Range,
};

use crate::{
    Entity, Output, State, ValueHasher,
    schema::{AnyIndex, Unique},
    storage::{Borrowed, Rows, Table},
    world::{Store, Tracker},
};

/// Names an index, for [`State::index`]. `#[index]` on an output's field makes one:
///
/// | Attribute on `field` | Constant on the output | Type |
/// |---|---|---|
/// | `#[index]` | `BY_FIELD` | [`MultiIndex`] |
/// | `#[index(unique)]` | `BY_FIELD` | [`UniqueIndex`] |
/// | `#[index(spatial)]`, `#[index(spatial, cell = 8)]` | `NEAR_FIELD` | [`SpatialIndex`] |
///
/// On the only field of a tuple struct, the constant is `BY_VALUE` or `NEAR_VALUE`. The engine updates an index
/// whenever it writes the output, so an index is never stale.
///
/// ```
/// # use cascade::prelude::*;
/// #[output]
/// struct Pawn {
///     #[index(unique)]
///     name: String,
///     #[index]
///     team: u8,
///     #[index(spatial, cell = 4)]
///     at: [i32; 2],
/// }
/// # #[cascade::schema(Pawn)] struct Game;
///
/// let mut sim = Simulation::new(Game);
/// let ada = sim.spawn(Pawn { name: "Ada".into(), team: 1, at: [3, 4] });
/// let state = sim.state();
/// assert_eq!(state.index(Pawn::BY_NAME).get("Ada"), Some(ada));
/// assert!(state.index(Pawn::BY_TEAM).get(&1).eq([ada]));
/// assert!(state.index(Pawn::NEAR_AT).within_radius(&[0, 0], 5).eq([ada]));
/// ```
pub trait Index: Copy {
    /// The output that it is on.
    type Output: Output;
    /// The type that has the index's look-up methods.
    type View<'a>;

    #[doc(hidden)]
    fn view<'a>(self, state: State<'a>, tracker: Tracker<'a>) -> Self::View<'a>;
}

/// The index at `position` among those of `S`, and the store of `S`, if the schema knows `S`.
#[inline]
fn find<S: Output, I: Any>(state: State<'_>, position: usize) -> Option<(&I, &Store)> {
    let store = state.world.store::<S>()?;
    Some(((store.indexes.get(position)?.get(store, &state.world.entities) as &dyn Any).downcast_ref()?, store))
}

/// Downcasts the index that is given to [`AnyIndex::copy_from`].
#[inline]
fn twin<I: Any>(source: &dyn AnyIndex) -> &I {
    (source as &dyn Any).downcast_ref().expect("both worlds have one schema")
}

/// A key and its borrowed form, such as `String` and `str`, get the same hash.
#[inline]
fn hash_of(key: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = ValueHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

/// The field that an index is on.
type Getter<S, K> = fn(&S) -> &K;

#[inline]
fn field<'a, S: 'static, K>(get: Getter<S, K>, value: Borrowed<'a>) -> &'a K {
    get(value.downcast().expect("an index gets values of its output"))
}

/// For each row in `range`: the entity, its old field in `table`, and its new field in the row.
#[inline]
fn changes<'a, S: 'static, K: 'a>(
    get: Getter<S, K>,
    table: &'a Table,
    rows: &'a Rows<Entity>,
    range: Range<usize>,
    at_hand: &'a Cell<Entity>,
) -> impl Iterator<Item = (Entity, &'a K, &'a K)> {
    let (table, rows) = (table.of::<S>(), rows.of::<S>());
    range.map(move |row| {
        let (&entity, next) = rows.row(row);
        at_hand.set(entity);
        (entity, get(table.get(entity.slot()).expect("the entity has the output")), get(next))
    })
}
