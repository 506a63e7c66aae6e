//! What a query gives for each entity.

use super::filter::{All, Any, Both, Filter, Holders};
use crate::{
    Entity, Output, State,
    storage::{Block, TableOf},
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
    #[doc(hidden)]
    type Block: Copy;

    #[doc(hidden)]
    fn bind(state: State<'a>) -> (Self::Source, Self::Filter);

    /// Gives a value for each slot that the filter has.
    #[doc(hidden)]
    fn fetch(source: Self::Source, slot: u32) -> Option<Self>;

    /// A quicker source for the slots from `64 * block` on, if all their values are in arrays.
    #[doc(hidden)]
    fn block(source: Self::Source, block: u32) -> Option<Self::Block>;

    /// Like `fetch`, by the position in the block.
    #[doc(hidden)]
    fn fetch_in(block: Self::Block, position: u32) -> Option<Self>;
}

impl<'a> Fetch<'a> for Entity {
    type Source = State<'a>;
    type Filter = All;
    type Block = (State<'a>, u32);

    #[inline]
    fn bind(state: State<'a>) -> (Self::Source, All) {
        (state, All)
    }

    #[inline]
    fn fetch(state: Self::Source, slot: u32) -> Option<Self> {
        Some(state.world.entities.in_slot(slot))
    }

    #[inline]
    fn block(state: Self::Source, block: u32) -> Option<Self::Block> {
        Some((state, block * 64))
    }

    #[inline]
    fn fetch_in((state, first): Self::Block, position: u32) -> Option<Self> {
        Self::fetch(state, first + position)
    }
}

impl<'a, S: Output> Fetch<'a> for &'a S {
    type Source = Option<TableOf<'a, S>>;
    type Filter = Holders<'a>;
    type Block = Block<'a, S>;

    #[inline]
    fn bind(state: State<'a>) -> (Self::Source, Holders<'a>) {
        (state.world.store::<S>().map(|store| store.table.of()), Holders::of::<S>(state))
    }

    #[inline]
    fn fetch(table: Self::Source, slot: u32) -> Option<Self> {
        table?.get(slot)
    }

    #[inline]
    fn block(table: Self::Source, block: u32) -> Option<Self::Block> {
        table?.block(block)
    }

    #[inline]
    fn fetch_in(block: Self::Block, position: u32) -> Option<Self> {
        block.get(position)
    }
}

impl<'a, S: Output> Fetch<'a> for Option<&'a S> {
    type Source = Option<TableOf<'a, S>>;
    type Filter = All;
    type Block = Block<'a, S>;

    #[inline]
    fn bind(state: State<'a>) -> (Self::Source, All) {
        (<&S>::bind(state).0, All)
    }

    #[inline]
    fn fetch(table: Self::Source, slot: u32) -> Option<Self> {
        Some(<&S>::fetch(table, slot))
    }

    #[inline]
    fn block(table: Self::Source, block: u32) -> Option<Self::Block> {
        <&S>::block(table, block)
    }

    #[inline]
    fn fetch_in(block: Self::Block, position: u32) -> Option<Self> {
        Some(block.get(position))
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
        #[allow(unused_variables, clippy::let_unit_value, reason = "the empty tuple")]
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
            fn fetch(source: Self::Source, slot: u32) -> Option<Self> {
                Some(($($T::fetch(source.$index, slot)?,)*))
            }

            #[inline]
            fn block(source: Self::Source, block: u32) -> Option<Self::Block> {
                Some(($($T::block(source.$index, block)?,)*))
            }

            #[inline]
            fn fetch_in(block: Self::Block, position: u32) -> Option<Self> {
                Some(($($T::fetch_in(block.$index, position)?,)*))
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
