//! What a query gives for each entity.

use super::filter::{All, Any, Both, Filter, Holders};
use crate::{Entity, Output, State, storage::TableOf};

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
    fn bind(state: State<'a>) -> (Self::Source, Self::Filter);

    /// Gives a value for each slot that the filter has.
    #[doc(hidden)]
    fn fetch(source: Self::Source, slot: u32) -> Option<Self>;
}

impl<'a> Fetch<'a> for Entity {
    type Source = State<'a>;
    type Filter = All;

    #[inline]
    fn bind(state: State<'a>) -> (Self::Source, All) {
        (state, All)
    }

    #[inline]
    fn fetch(state: Self::Source, slot: u32) -> Option<Self> {
        Some(state.world.entities.in_slot(slot))
    }
}

impl<'a, S: Output> Fetch<'a> for &'a S {
    type Source = Option<TableOf<'a, S>>;
    type Filter = Holders<'a>;

    #[inline]
    fn bind(state: State<'a>) -> (Self::Source, Holders<'a>) {
        (state.world.store::<S>().map(|store| store.table.of()), Holders::of::<S>(state))
    }

    #[inline]
    fn fetch(table: Self::Source, slot: u32) -> Option<Self> {
        table?.get(slot)
    }
}

impl<'a, S: Output> Fetch<'a> for Option<&'a S> {
    type Source = Option<TableOf<'a, S>>;
    type Filter = All;

    #[inline]
    fn bind(state: State<'a>) -> (Self::Source, All) {
        (<&S>::bind(state).0, All)
    }

    #[inline]
    fn fetch(table: Self::Source, slot: u32) -> Option<Self> {
        Some(<&S>::fetch(table, slot))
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
    ($first:expr $(, $rest:expr)*) => { Both::new($first, both!($($rest),*)) };
}

macro_rules! tuple {
    ($($T:ident $index:tt),*) => {
        #[allow(unused_variables, clippy::let_unit_value, reason = "the empty tuple")]
        impl<'a, $($T: Fetch<'a>),*> Fetch<'a> for ($($T,)*) {
            type Source = ($($T::Source,)*);
            type Filter = both!(type $($T::Filter),*);

            #[inline]
            fn bind(state: State<'a>) -> (Self::Source, Self::Filter) {
                let parts = ($($T::bind(state),)*);
                (($(parts.$index.0,)*), both!($(parts.$index.1),*))
            }

            #[inline]
            fn fetch(source: Self::Source, slot: u32) -> Option<Self> {
                Some(($($T::fetch(source.$index, slot)?,)*))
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

crate::tuples::for_each_tuple!(tuple);
