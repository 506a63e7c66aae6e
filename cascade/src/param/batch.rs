//! `Batch<(..)>`.

use super::{
    Call, Facts, Param, Ports, Source,
    context::Causes,
    facts::FactsSource,
    plain::Subject,
    reference::{Optional, SourceOf, Supplies},
    role::{self, TakesBatch},
};
use crate::{
    Entity,
    schema::{Access, Data},
};

/// The entities of a [`#[reduce_batch_when]`](crate::reduce_batch_when) rule: an iterator over the
/// parameters `T` of each. An entity that lacks a `&F` or a `&S` in `T` is left out.
///
/// A fact emitted on one of these entities has that entity's newest root, and any other fact the
/// newest root of the batch. Clone the batch to go over it twice.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact] struct Bid(u32);
/// # #[fact] struct Won;
/// #[reduce_batch_when(Bid)]
/// fn auction(bids: Batch<(Entity, &Bid)>, won: Emit<Won>) {
///     if let Some((winner, _)) = bids.max_by_key(|(_, bid)| bid.0) {
///         won.emit(winner, Won);
///     }
/// }
/// ```
pub struct Batch<'a, T: Member> {
    source: T::Source,
    members: Causes<'a>,
    position: usize,
}

impl<T: Member> Iterator for Batch<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let call = (self.position < self.members.end()).then(|| self.members.call(self.position))?;
        self.position += 1;
        // The engine has left out the entities that would be skipped.
        T::fetch(&self.source, call)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.members.end() - self.position;
        (left, Some(left))
    }
}

impl<T: Member> ExactSizeIterator for Batch<'_, T> {}

impl<T: Member> Clone for Batch<'_, T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, T, R: TakesBatch> Param<'a, R> for Batch<'a, T>
where
    T: Param<'a, role::Member> + Member<Source = <T as Param<'a, role::Member>>::Source>,
{
    const ACCESS: Access = T::ACCESS;
    type Source = Self;
}

impl<'a, T: Member<Source: Source<'a>>> Source<'a> for Batch<'a, T> {
    type Item = Self;

    fn bind(ports: &mut Ports<'a>) -> Self {
        Self {
            source: Source::bind(ports),
            members: Causes(ports.cx.calls.causes[..ports.cx.calls.len as usize].into()),
            position: 0,
        }
    }

    fn fetch(&self, _: Call) -> Option<Self> {
        Some(self.clone())
    }
}

/// A parameter that a batch gives for each entity, or a tuple of those.
///
/// Unlike [`Param`] it has no lifetime, since elision gives each part of a signature its own.
#[diagnostic::on_unimplemented(
    message = "a `Batch` cannot give `{Self}` for each entity",
    label = "not a parameter of one entity",
    note = "a `Batch` holds `Entity`, `&F`, `Option<&F>`, `Facts<F>`, `&S` or `Option<&S>`; \
            take anything else beside it"
)]
pub trait Member: Sized {
    /// The same as its [`Param::Source`].
    type Source: Copy;

    /// The argument for one entity.
    fn fetch(source: &Self::Source, call: Call) -> Option<Self>;
}

macro_rules! members {
    ($([$($generics:tt)*] $type:ty, $source:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Member for $type {
            type Source = $source;

            #[inline]
            fn fetch(source: &$source, call: Call) -> Option<Self> {
                source.fetch(call)
            }
        }
    )*};
}

members! {
    [] Entity, Subject;
    ['a, T: Data<Class: Supplies<'a, T>>] &'a T, SourceOf<'a, T>;
    ['a, T: Data<Class: Supplies<'a, T>>] Option<&'a T>, Optional<SourceOf<'a, T>>;
    ['a, F: 'static] Facts<'a, F>, FactsSource<'a, F>;
}

macro_rules! tuple {
    ($($P:ident $index:tt),*) => {
        #[diagnostic::do_not_recommend]
        impl<'a, $($P: Param<'a, role::Member>),*> Param<'a, role::Member> for ($($P,)*) {
            const ACCESS: Access = Access::Many(&[$($P::ACCESS),*]);
            type Source = ($($P::Source,)*);
        }

        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($P: Member),*> Member for ($($P,)*) {
            type Source = ($($P::Source,)*);

            #[inline]
            fn fetch(source: &Self::Source, call: Call) -> Option<Self> {
                Some(($($P::fetch(&source.$index, call)?,)*))
            }
        }

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<'a, $($P: Source<'a>),*> Source<'a> for ($($P,)*) {
            type Item = ($($P::Item,)*);

            #[inline]
            fn bind(ports: &mut Ports<'a>) -> Self {
                ($($P::bind(ports),)*)
            }

            #[inline]
            fn fetch(&self, call: Call) -> Option<Self::Item> {
                Some(($(self.$index.fetch(call)?,)*))
            }
        }
    };
}

crate::base::for_each_tuple!(tuple);
