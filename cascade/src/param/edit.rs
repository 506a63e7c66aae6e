//! `&mut S` and `&mut Option<S>`, which a committer with `on =` takes.

use std::{cell::RefMut, error::Error, marker::PhantomData};

use super::{Call, Context, Outcome};
use crate::{
    Output,
    facts::{Editor, Edits},
    schema::{Access, Usage},
    storage::Table,
};

/// What a committer with `on =` takes by `&mut`.
#[diagnostic::on_unimplemented(
    message = "a committer cannot change `{Self}`",
    label = "expected an output, or an `Option` of one",
    note = "take `&mut S` of an `#[output]`, or `&mut Option<S>` to run for entities that lack it too"
)]
pub trait Edited: Sized {
    /// The output, and whether the subject must have it.
    const ACCESS: Access;
    /// The output.
    type Output: Output;

    /// Calls `edit` with the subject's running value, unless the call is skipped.
    fn edit<R>(
        values: &mut RunningValues<'_, Self::Output>,
        call: Call,
        edit: impl FnOnce(&mut Self) -> R,
    ) -> Option<R>;

    /// Takes the output's ports from `cx`.
    #[inline]
    fn bind<'a>(cx: &'a Context<'a>) -> EditSource<'a, Self::Output> {
        let (output, table) = (cx.take_port().number, cx.take_table());
        let (edits, slots) = (cx.outbox.edits.borrow_mut(), cx.outbox.slots(cx.world));
        EditSource { edits, output, table, slots, value: PhantomData }
    }

    /// The values, typed. As a method of the source, it would give an unfit type a second error.
    #[inline]
    fn values<'a>(source: &'a mut EditSource<'_, Self::Output>) -> RunningValues<'a, Self::Output> {
        RunningValues(source.edits.editor(source.output, source.table, source.slots))
    }
}

#[diagnostic::do_not_recommend]
impl<S: Output> Edited for S {
    const ACCESS: Access = Access::Many(&[Access::Type(Usage::Commit, S::INFO), Access::Type(Usage::Holds, S::INFO)]);
    type Output = S;

    #[inline]
    fn edit<R>(values: &mut RunningValues<'_, S>, call: Call, edit: impl FnOnce(&mut S) -> R) -> Option<R> {
        values.0.get(call.cause.entity).map(edit)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Output> Edited for Option<S> {
    const ACCESS: Access = Access::Many(&[Access::Type(Usage::Commit, S::INFO), Access::Type(Usage::MayHold, S::INFO)]);
    type Output = S;

    #[inline]
    fn edit<R>(values: &mut RunningValues<'_, S>, call: Call, edit: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let mut value = values.0.take(call.cause.entity);
        let result = edit(&mut value);
        values.0.put(call.cause.entity, value);
        Some(result)
    }
}

/// Holds the running values for the length of a loop.
pub struct EditSource<'a, S> {
    edits: RefMut<'a, Edits>,
    output: u32,
    table: &'a Table,
    slots: usize,
    value: PhantomData<fn(S) -> S>,
}

/// The values of `S`, as the step's earlier calls have left them.
pub struct RunningValues<'a, S>(Editor<'a, S>);

/// What a committer with `on =` returns: facts for the next step.
#[diagnostic::on_unimplemented(
    message = "a committer with `on =` cannot return `{Self}`",
    label = "expected facts, or a `Result` of facts and an error",
    note = "it changes its output through `&mut`, and returns `()`, a `#[fact]`, or an `Option`, tuple, array or \
            `ArrayVec` of those; any of them may be in a `Result` whose error converts to `Box<dyn Error + Send + Sync>`"
)]
pub trait Sequel<'a> {
    /// What it may emit.
    const ACCESS: Access;
    /// Where it lands.
    type Outlet;

    /// Takes from `cx` one port for each fact in the access.
    fn bind(cx: &'a Context<'a>) -> Self::Outlet;

    /// Emits the facts on the call's subject, and tells whether the loop goes on.
    fn land(self, outlet: &Self::Outlet, call: Call) -> bool;
}

/// Implements `Sequel` for an `Outcome`. A blanket impl would take in `Result`, whose `Err` is no fact here.
macro_rules! outcomes {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> Sequel<'a> for $type {
            const ACCESS: Access = <Self as Outcome<'a>>::ACCESS;
            type Outlet = <Self as Outcome<'a>>::Outlet;

            #[inline]
            fn bind(cx: &'a Context<'a>) -> Self::Outlet {
                <Self as Outcome<'a>>::bind(cx)
            }

            #[inline]
            fn land(self, outlet: &Self::Outlet, call: Call) -> bool {
                Outcome::land(self, outlet, call);
                true
            }
        }
    )*};
}

outcomes! {
    [F: crate::Fact] F;
    [O: Outcome<'a>] Option<O>;
    [O: Outcome<'a>, const N: usize] [O; N];
    [O: Outcome<'a>, const N: usize] arrayvec::ArrayVec<O, N>;
}

macro_rules! tuple {
    ($($O:ident $index:tt),*) => {
        outcomes! { [$($O: Outcome<'a>),*] ($($O,)*); }
    };
}

crate::base::for_each_tuple!(tuple);

#[diagnostic::do_not_recommend]
impl<'a, O: Outcome<'a>, E: Into<Box<dyn Error + Send + Sync>>> Sequel<'a> for Result<O, E> {
    const ACCESS: Access = O::ACCESS;
    type Outlet = (O::Outlet, &'a Context<'a>);

    #[inline]
    fn bind(cx: &'a Context<'a>) -> Self::Outlet {
        (O::bind(cx), cx)
    }

    #[inline]
    fn land(self, (outlet, cx): &Self::Outlet, call: Call) -> bool {
        self.map(|facts| facts.land(outlet, call)).map_err(|error| cx.outbox.refuse(error.into())).is_ok()
    }
}
