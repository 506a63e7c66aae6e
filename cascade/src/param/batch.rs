//! `Batch<(..)>`.

use super::{
    Call, Calls, Context, Param, Source,
    role::{Member, TakesBatch},
};
use crate::declare::Access;

/// The entities of a [`#[reduce_batch_when]`](crate::reduce_batch_when) rule: an iterator over the
/// parameters `T` of each. An entity that lacks a `&F` or a `&S` in `T` is left out.
///
/// A fact emitted on one of these entities has that entity's newest root, and any other fact the
/// newest root of the batch. Clone the batch to go over it twice.
pub struct Batch<'a, T: Members<'a>> {
    source: T::Source,
    calls: Calls<'a>,
    /// Where the source was bound, so that a clone can bind its own.
    cx: &'a Context<'a>,
    first_port: usize,
    position: usize,
}

impl<'a, T: Members<'a>> Iterator for Batch<'a, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let call = self.calls.get(self.position)?;
        self.position += 1;
        // The tick has left out the entities that would be skipped.
        self.source.fetch(call)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.calls.order.len() - self.position;
        (left, Some(left))
    }
}

impl<'a, T: Members<'a>> ExactSizeIterator for Batch<'a, T> {}

impl<'a, T: Members<'a>> Clone for Batch<'a, T> {
    fn clone(&self) -> Self {
        self.cx.port.set(self.first_port);
        Self { position: self.position, ..Source::bind(self.cx) }
    }
}

impl<'a, T: Members<'a>, R: TakesBatch> Param<'a, R> for Batch<'a, T> {
    const ACCESS: Access = T::ACCESS;
    type Source = Self;
}

impl<'a, T: Members<'a>> Source<'a> for Batch<'a, T> {
    type Item = Self;

    fn bind(cx: &'a Context<'a>) -> Self {
        Self { cx, first_port: cx.port.get(), source: Source::bind(cx), calls: cx.picks.members(), position: 0 }
    }

    fn fetch(&self, _: Call) -> Option<Self> {
        Some(self.clone())
    }
}

/// A tuple of parameters.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of parameters",
    label = "expected a tuple",
    note = "write `Batch<(Entity, &A, Facts<B>)>`, or `Batch<(&A,)>` for one parameter"
)]
pub trait Members<'a>: Sized {
    /// What they read.
    const ACCESS: Access;
    /// Their sources.
    type Source: Source<'a, Item = Self>;
}

macro_rules! tuple {
    ($($P:ident $index:tt),*) => {
        impl<'a, $($P: Param<'a, Member>),*> Members<'a> for ($($P,)*) {
            const ACCESS: Access = Access::Many(&[$($P::ACCESS),*]);
            type Source = ($($P::Source,)*);
        }

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<'a, $($P: Source<'a>),*> Source<'a> for ($($P,)*) {
            type Item = ($($P::Item,)*);

            #[inline]
            fn bind(cx: &'a Context<'a>) -> Self {
                ($($P::bind(cx),)*)
            }

            #[inline]
            fn fetch(&self, call: Call) -> Option<Self::Item> {
                Some(($(self.$index.fetch(call)?,)*))
            }
        }
    };
}

crate::tuples::for_each_tuple!(tuple);
