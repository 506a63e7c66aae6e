//! `Batch<(..)>`.

use std::marker::PhantomData;

use super::{
    Call, Facts, Param, Ports, Source,
    context::Causes,
    facts::FactsSource,
    plain::Subject,
    reference::{Optional, SourceOf, Supplies},
    role::{self, TakesBatch},
};
use crate::{
    Entity, Fact,
    schema::{Access, Data},
};

/// The entities of a [`#[reduce_batch_when]`](crate::reduce_batch_when) rule: an iterator over the
/// parameters `T` of each. An entity that lacks a `&F` or a `&S` in `T` is left out.
///
/// Clone the batch to go over it twice.
///
/// A fact that the rule emits on a member of the batch gets the newest [root](crate#terms) among that member's facts. A
/// fact on any other entity gets the newest root of the whole batch.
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
// Users never write `S`. Through its default, a bad `T` makes the whole type an error, which the compiler reports
// once. With a bound on `T`, the compiler would report each use.
pub struct Batch<'a, T, S = <T as Member>::Source> {
    source: S,
    item: PhantomData<fn() -> T>,
    members: Causes<'a>,
    position: usize,
}

impl<T, S: Gives<Item = T>> Iterator for Batch<'_, T, S> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let call = (self.position < self.members.end()).then(|| self.members.call(self.position))?;
        self.position += 1;
        // The engine has left out the entities that would be skipped.
        self.source.give(call)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.members.end() - self.position;
        (left, Some(left))
    }
}

impl<T, S: Gives<Item = T>> ExactSizeIterator for Batch<'_, T, S> {}

impl<T, S: Copy> Clone for Batch<'_, T, S> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, T: Member<Source: Binds<'a>>, R: TakesBatch> Param<'a, R> for Batch<'a, T> {
    const ACCESS: Access = T::ACCESS;
    type Source = Self;
}

impl<'a, T, S: Binds<'a> + Copy> Source<'a> for Batch<'a, T, S> {
    type Item = Self;

    fn bind(ports: &mut Ports<'a>) -> Self {
        Self {
            source: S::bind(ports),
            members: Causes(ports.cx.calls.causes[..ports.cx.calls.len as usize].into()),
            position: 0,
            item: PhantomData,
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
    /// The same as the member's [`Param::ACCESS`].
    const ACCESS: Access;
    /// Supplies the member for each entity.
    type Source: Gives<Item = Self>;
}

macro_rules! members {
    ($([$($generics:tt)*] $type:ty, $source:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Member for $type {
            const ACCESS: Access = <Self as Param<'_, role::Reducer>>::ACCESS;
            type Source = Single<Self, $source>;
        }
    )*};
}

members! {
    [] Entity, Subject;
    ['a, T: Data<Class: Supplies<'a, T>>] &'a T, SourceOf<'a, T>;
    ['a, T: Data<Class: Supplies<'a, T>>] Option<&'a T>, Optional<SourceOf<'a, T>>;
    ['a, F: Fact] Facts<'a, F>, FactsSource<'a, F>;
}

/// [`Source::fetch`] without a lifetime, for the source of a [`Member`].
pub trait Gives: Copy {
    /// The member.
    type Item;

    /// The argument for one entity.
    fn give(&self, call: Call) -> Option<Self::Item>;
}

/// [`Source::bind`], for the source of a [`Member`].
pub trait Binds<'a> {
    /// Takes the member's ports.
    fn bind(ports: &mut Ports<'a>) -> Self;
}

/// The source of a member `T` that is not a tuple.
pub struct Single<T, S>(S, PhantomData<fn() -> T>);

crate::base::copy!([T, S: Copy] Single<T, S>);

impl<'a, T, S: Source<'a, Item = T> + Copy> Gives for Single<T, S> {
    type Item = T;

    #[inline]
    fn give(&self, call: Call) -> Option<T> {
        self.0.fetch(call)
    }
}

impl<'a, T, S: Source<'a>> Binds<'a> for Single<T, S> {
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        Self(S::bind(ports), PhantomData)
    }
}

macro_rules! tuple {
    ($($P:ident $index:tt),*) => {
        impl<$($P: Member),*> Member for ($($P,)*) {
            const ACCESS: Access = Access::Many(&[$($P::ACCESS),*]);
            type Source = ($($P::Source,)*);
        }

        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($P: Gives),*> Gives for ($($P,)*) {
            type Item = ($($P::Item,)*);

            #[inline]
            fn give(&self, call: Call) -> Option<Self::Item> {
                Some(($(self.$index.give(call)?,)*))
            }
        }

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<'a, $($P: Binds<'a>),*> Binds<'a> for ($($P,)*) {
            #[inline]
            fn bind(ports: &mut Ports<'a>) -> Self {
                ($($P::bind(ports),)*)
            }
        }
    };
}

crate::base::for_each_tuple!(tuple);
