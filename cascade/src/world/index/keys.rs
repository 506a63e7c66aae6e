//! Unique and multi-valued indexes.

use std::{any::Any, borrow::Borrow, cell::Cell, fmt::Debug, hash::Hash, marker::PhantomData};

use arrayvec::ArrayVec;

use super::{
    AnyIndex, Getter, Index, Unique,
    buckets::{Buckets, Owners},
    changes, field, hash_of, twin,
};
use crate::{
    Entity, Output, State,
    base::Stamp,
    storage::{Borrowed, Rows, Table},
    world::Tracker,
};

/// How many changes of keys are prefetched together, so that their cache misses overlap.
const MOVES_AT_ONCE: usize = 16;

/// The type of a field that a keyed index can be on.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of an index",
    label = "not `Eq + Hash`",
    note = "derive `Eq` and `Hash` for it; for a position with floats, use `#[index(spatial)]`"
)]
pub trait Key: Clone + Debug + Eq + Hash + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<K: Clone + Debug + Eq + Hash + Send + Sync + 'static> Key for K {}

/// Where an index keeps its entities.
trait Keeper<K: Key>: Clone + Default + Send + Sync + 'static {
    fn insert(&mut self, key: &K, entity: Entity);
    fn remove(&mut self, key: &K, entity: Entity);

    #[inline]
    fn update(&mut self, entity: Entity, previous: &K, next: &K) {
        if previous != next {
            self.remove(previous, entity);
            self.insert(next, entity);
        }
    }

    /// Updates different entities. `changes` sets `at_hand` to each entity that it gives.
    #[inline]
    fn update_all<'a>(&mut self, changes: impl Iterator<Item = (Entity, &'a K, &'a K)>, _at_hand: &Cell<Entity>) {
        changes.for_each(|(entity, previous, next)| self.update(entity, previous, next));
    }

    /// Starts to load what a change or a look-up of each of `keys` will need, if that is worthwhile.
    #[inline]
    fn prefetch<'a>(&self, _keys: impl Iterator<Item = &'a K>) {}

    fn as_unique<S: Output>(_: &Keys<S, K, Self>) -> Option<&dyn Unique> {
        None
    }
}

impl<K: Key> Keeper<K> for Buckets<K, ()> {
    fn insert(&mut self, key: &K, entity: Entity) {
        self.insert(key, entity, ());
    }

    fn remove(&mut self, key: &K, entity: Entity) {
        self.remove(key, entity);
    }

    #[inline]
    fn update_all<'a>(&mut self, changes: impl Iterator<Item = (Entity, &'a K, &'a K)>, at_hand: &Cell<Entity>) {
        let mut moves = changes.filter(|(_, previous, next)| previous != next);
        while let batch = ArrayVec::<_, MOVES_AT_ONCE>::from_iter(moves.by_ref().take(MOVES_AT_ONCE))
            && !batch.is_empty()
        {
            let batch = batch.iter().inspect(|&&(entity, ..)| at_hand.set(entity));
            Keeper::prefetch(self, batch.clone().flat_map(|&(_, previous, next)| [previous, next]));
            for &(entity, previous, next) in batch {
                self.remove(previous, entity);
                self.insert(next, entity, ());
            }
        }
    }

    #[inline]
    fn prefetch<'a>(&self, keys: impl Iterator<Item = &'a K>) {
        if self.is_large() {
            keys.for_each(|key| self.prefetch(key));
        }
    }
}

impl<K: Key> Keeper<K> for Owners<K> {
    fn insert(&mut self, key: &K, entity: Entity) {
        self.insert(key, entity);
    }

    fn remove(&mut self, key: &K, entity: Entity) {
        self.remove(key, entity);
    }

    fn as_unique<S: Output>(keys: &Keys<S, K, Self>) -> Option<&dyn Unique> {
        Some(keys)
    }
}

struct Keys<S, K, M> {
    get: Getter<S, K>,
    /// The name of the indexed field.
    name: &'static str,
    entities: M,
}

impl<S: Output, K: Key, M: Keeper<K>> AnyIndex for Keys<S, K, M> {
    fn insert(&mut self, entity: Entity, value: Borrowed<'_>) {
        self.entities.insert(field(self.get, value), entity);
    }

    fn remove(&mut self, entity: Entity, value: Borrowed<'_>) {
        self.entities.remove(field(self.get, value), entity);
    }

    fn update(&mut self, entity: Entity, previous: Borrowed<'_>, next: Borrowed<'_>) {
        self.entities.update(entity, field(self.get, previous), field(self.get, next));
    }

    fn update_all(&mut self, table: &Table, rows: &Rows<Entity>, first: usize, at_hand: &Cell<Entity>) {
        self.entities.update_all(changes(self.get, table, rows, first..rows.len(), at_hand), at_hand);
    }

    fn find_moved(&self, table: &Table, rows: &Rows<Entity>, at_hand: &Cell<Entity>, moved: &mut Vec<usize>) {
        let changes = changes(self.get, table, rows, 0..rows.len(), at_hand).enumerate();
        moved.extend(changes.filter(|(_, (_, previous, next))| previous != next).map(|(row, _)| row));
    }

    fn changed_parts(&self, values: [Option<Borrowed<'_>>; 2], _: u32, visit: &mut dyn FnMut(u64)) {
        let keys @ [previous, next] = values.map(|value| value.map(|value| field(self.get, value)));
        keys.into_iter().flatten().filter(|_| previous != next).for_each(|key| visit(hash_of(key)));
    }

    fn prefetch(&self, calls: &[Stamp]) {
        self.entities.prefetch(calls.iter().filter_map(|call| (&call.entity as &dyn Any).downcast_ref()));
    }

    fn copy_from(&mut self, source: &dyn AnyIndex) {
        self.entities.clone_from(&twin::<Self>(source).entities);
    }

    fn as_unique(&self) -> Option<&dyn Unique> {
        M::as_unique(self)
    }
}

impl<S: Output, K: Key> Unique for Keys<S, K, Owners<K>> {
    fn holder(&self, value: Borrowed<'_>) -> Option<Entity> {
        self.entities.get(field(self.get, value))
    }

    fn hash_key(&self, value: Borrowed<'_>) -> u64 {
        hash_of(field(self.get, value))
    }

    fn same_key(&self, a: Borrowed<'_>, b: Borrowed<'_>) -> bool {
        field(self.get, a) == field(self.get, b)
    }

    fn describe(&self, value: Borrowed<'_>) -> String {
        format!("{}.{} = {:?}", S::INFO.name, self.name, field(self.get, value))
    }
}

macro_rules! indexes {
    ($($(#[$doc:meta])* $Index:ident, $View:ident, $Keeper:ty;)*) => {$(
        $(#[$doc])*
        pub struct $Index<S, K>(usize, PhantomData<Getter<S, K>>);

        impl<S, K> $Index<S, K> {
            #[doc(hidden)]
            pub const fn at(position: usize) -> Self {
                Self(position, PhantomData)
            }

            #[doc(hidden)]
            pub fn create(name: &'static str, get: Getter<S, K>) -> Box<dyn AnyIndex>
            where
                S: Output,
                K: Key,
            {
                Box::new(Keys { get, name, entities: <$Keeper>::default() })
            }
        }

        crate::base::copy!([S, K] $Index<S, K>);

        impl<S: Output, K: Key> Index for $Index<S, K> {
            type Output = S;
            type View<'a> = $View<'a, K>;

            #[inline]
            fn view<'a>(self, state: State<'a>, tracker: Tracker<'a>) -> $View<'a, K> {
                let entities = super::find::<S, Keys<S, K, $Keeper>>(state, self.0).map(|(keys, _)| &keys.entities);
                $View { entities, position: self.0, tracker }
            }
        }

        #[doc = concat!("The look-up of a [`", stringify!($Index), "`].")]
        pub struct $View<'a, K> {
            entities: Option<&'a $Keeper>,
            position: usize,
            tracker: Tracker<'a>,
        }
    )*};
}

indexes! {
    /// Finds the one entity whose `S` has a key: `#[index(unique)]`. See [`Index`].
    ///
    /// A tick fails if one of its steps would leave two entities with one key, and a spawn with a taken key is refused.
    /// Only the end of a step counts, so two entities can swap keys within one.
    UniqueIndex, UniqueView, Owners<K>;
    /// Finds all the entities whose `S` has a key: `#[index]`. See [`Index`].
    MultiIndex, MultiView, Buckets<K, ()>;
}

impl<K: Key> UniqueView<'_, K> {
    /// The entity that has `key`.
    #[inline]
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<Entity>
    where
        K: Borrow<Q>,
    {
        self.tracker.note(|tag| tag.part(self.position, hash_of(key)));
        self.entities?.get(key)
    }
}

impl<'a, K: Key> MultiView<'a, K> {
    /// The entities that have `key`, in slot order. Their number is known at once, as `len()`.
    #[inline]
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> impl ExactSizeIterator<Item = Entity> + use<'a, K, Q>
    where
        K: Borrow<Q>,
    {
        self.tracker.note(|tag| tag.part(self.position, hash_of(key)));
        self.entities.map(|buckets| buckets.get(key)).unwrap_or_default().map(|&(entity, ())| entity)
    }
}
