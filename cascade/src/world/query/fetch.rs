//! What a query gives for each entity.

use super::filter::{All, Any, Both, Filter, Holders};
use crate::{
    Entity, Output, State,
    storage::{Block, Position, TableOf},
};

/// What a [`Query`](crate::Query) can give: `Entity`, `&S`, `Option<&S>`, or a tuple of those.
#[diagnostic::on_unimplemented(
    message = "a query cannot give `{Self}`",
    label = "expected `Entity`, `&S` or `Option<&S>` of an output, or a tuple of those",
    note = "the entities that have a fact come from `Facts<F>::entities`, in a rule"
)]
pub trait Fetch<'a>: Sized {
    #[doc(hidden)]
    type Source: Copy;
    #[doc(hidden)]
    type Filter: Filter;
    /// The state for reading the slots of one block.
    #[doc(hidden)]
    type Block: Copy;

    #[doc(hidden)]
    fn bind(state: State<'a>) -> (Self::Source, Self::Filter);

    /// Gives a value for each slot that passes the filter, and `None` for any other slot in use.
    #[doc(hidden)]
    fn fetch(source: &Self::Source, slot: u32) -> Option<Self>;

    /// A quicker source for the `matches` among the slots from `64 * block` on, if their values are in arrays.
    #[doc(hidden)]
    fn block(source: &Self::Source, block: u32, matches: u64) -> Option<Self::Block>;

    /// Like `fetch`, for one of the block's matches.
    #[doc(hidden)]
    fn fetch_in(block: &Self::Block, position: Position) -> Self;
}

impl<'a> Fetch<'a> for Entity {
    /// The generations, by slot.
    type Source = &'a [u32];
    type Filter = All;
    /// The first slot, and the generations.
    type Block = (u32, &'a [u32; 64]);

    #[inline]
    fn bind(state: State<'a>) -> (Self::Source, All) {
        (&state.world.entities.generations, All)
    }

    #[inline]
    fn fetch(generations: &Self::Source, slot: u32) -> Option<Self> {
        Some(Entity::new(slot, *generations.get(slot as usize)?))
    }

    #[inline]
    fn block(generations: &Self::Source, block: u32, _: u64) -> Option<Self::Block> {
        Some((block * 64, generations.as_chunks().0.get(block as usize)?))
    }

    #[inline]
    fn fetch_in(&(first, generations): &Self::Block, position: Position) -> Self {
        Entity::new(first + position.index(), generations[position.index() as usize])
    }
}

impl<'a, S: Output> Fetch<'a> for &'a S {
    type Source = Option<TableOf<'a, S>>;
    type Filter = Holders<'a, true>;
    type Block = Block<'a, S>;

    #[inline]
    fn bind(state: State<'a>) -> (Self::Source, Self::Filter) {
        let store = state.world.store::<S>();
        (store.map(|store| store.table.of()), Holders::in_store(store))
    }

    #[inline]
    fn fetch(table: &Self::Source, slot: u32) -> Option<Self> {
        table.as_ref()?.get(slot)
    }

    #[inline]
    fn block(table: &Self::Source, block: u32, matches: u64) -> Option<Self::Block> {
        table.as_ref()?.block(block).filter(|block| block.has_all(matches))
    }

    #[inline]
    fn fetch_in(block: &Self::Block, position: Position) -> Self {
        block.at(position)
    }
}

impl<'a, S: Output> Fetch<'a> for Option<&'a S> {
    type Source = (Option<TableOf<'a, S>>, Holders<'a, true>);
    type Filter = All;
    type Block = Block<'a, S>;

    #[inline]
    fn bind(state: State<'a>) -> (Self::Source, All) {
        (<&S>::bind(state), All)
    }

    #[inline]
    fn fetch((table, _): &Self::Source, slot: u32) -> Option<Self> {
        Some(<&S>::fetch(table, slot))
    }

    #[inline]
    fn block((table, holders): &Self::Source, block: u32, matches: u64) -> Option<Self::Block> {
        // A rare output is in a hash table, which has no blocks. But most blocks have no holder of it.
        <&S>::block(table, block, 0).or_else(|| (holders.bits(block) & matches == 0).then_some(Block::EMPTY))
    }

    #[inline]
    fn fetch_in(block: &Self::Block, position: Position) -> Self {
        block.get(position.index())
    }
}

/// A tuple of outputs, for [`Query::any_of`](crate::Query::any_of).
#[diagnostic::on_unimplemented(message = "`{Self}` is not a tuple of outputs", label = "expected `(A, B, ..)`")]
pub trait Outputs {
    #[doc(hidden)]
    type Any<'a>: Filter;

    #[doc(hidden)]
    fn any(state: State<'_>) -> Self::Any<'_>;
}

/// Nests filters, as a type or as a value.
macro_rules! both {
    (type) => { All };
    (type $first:ty $(, $rest:ty)*) => { Both<$first, both!(type $($rest),*)> };
    () => { All };
    ($first:expr $(, $rest:expr)*) => { Both($first, both!($($rest),*)) };
}

macro_rules! tuple {
    ($($T:ident $index:tt),*) => {
        #[allow(unused_variables, clippy::let_unit_value, clippy::unused_unit, reason = "the empty tuple")]
        impl<'a, $($T: Fetch<'a>),*> Fetch<'a> for ($($T,)*) {
            type Source = ($($T::Source,)*);
            type Filter = both!(type $($T::Filter),*);
            type Block = ($($T::Block,)*);

            #[inline]
            fn bind(state: State<'a>) -> (Self::Source, Self::Filter) {
                let parts = ($($T::bind(state),)*);
                (($(parts.$index.0,)*), both!($(parts.$index.1),*))
            }

            #[inline]
            fn fetch(source: &Self::Source, slot: u32) -> Option<Self> {
                Some(($($T::fetch(&source.$index, slot)?,)*))
            }

            #[inline]
            fn block(source: &Self::Source, block: u32, matches: u64) -> Option<Self::Block> {
                Some(($($T::block(&source.$index, block, matches)?,)*))
            }

            #[inline]
            fn fetch_in(block: &Self::Block, position: Position) -> Self {
                ($($T::fetch_in(&block.$index, position),)*)
            }
        }

        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($T: Output),*> Outputs for ($($T,)*) {
            type Any<'a> = Any<'a, { <[usize]>::len(&[$($index),*]) }>;

            #[inline]
            fn any(state: State<'_>) -> Self::Any<'_> {
                Any([$(Holders::of::<$T>(state)),*])
            }
        }
    };
}

crate::base::for_each_tuple!(tuple);
