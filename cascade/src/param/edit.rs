//! `&mut S` and `&mut Option<S>`, which a committer with `on =` takes.

use std::{cell::RefMut, error::Error, marker::PhantomData};

use super::{Call, Context, Outcome, Ports};
use crate::{
    Output,
    facts::{Edits, InPlace, OnClones},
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

    /// Takes the output's ports from `ports`.
    #[inline]
    fn bind<'a>(ports: &mut Ports<'a>) -> EditSource<'a, Self::Output> {
        let (cx, output) = (ports.cx, ports.take().number as usize);
        ports.skip();
        let table = ports.lent_table.take().expect("a committer with `on =` is lent a table");
        EditSource { edits: cx.outbox.edits.borrow_mut(), cx, output, table, value: PhantomData }
    }

    /// The typed running values. If this were a method of `EditSource`, an unfit type would get a second error.
    #[inline]
    fn values<'a>(source: &'a mut EditSource<'_, Self::Output>) -> RunningValues<'a, Self::Output> {
        let EditSource { edits, cx, output, table, .. } = source;
        let plan = &cx.outbox.plans[*output];
        RunningValues(match plan.is_written {
            true => Editor::InPlace(edits.in_place(table, plan, cx.len())),
            false => Editor::OnClones(edits.on_clones(table, &cx.world.stores[*output].table)),
        })
    }
}

#[diagnostic::do_not_recommend]
impl<S: Output> Edited for S {
    const ACCESS: Access = Access::Many(&[Access::Type(Usage::Commit, S::INFO), Access::Type(Usage::Holds, S::INFO)]);
    type Output = S;

    #[inline]
    fn edit<R>(values: &mut RunningValues<'_, S>, call: Call, edit: impl FnOnce(&mut S) -> R) -> Option<R> {
        let value = match &mut values.0 {
            Editor::InPlace(values) => values.get(call.cause.entity),
            Editor::OnClones(values) => values.get(call.cause.entity),
        };
        value.map(edit)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Output> Edited for Option<S> {
    const ACCESS: Access = Access::Many(&[Access::Type(Usage::Commit, S::INFO), Access::Type(Usage::MayHold, S::INFO)]);
    type Output = S;

    #[inline]
    fn edit<R>(values: &mut RunningValues<'_, S>, call: Call, edit: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let Editor::OnClones(values) = &mut values.0 else { unreachable!("only `&mut S` is edited in place") };
        let (key, mut value) = values.take(call.cause.entity);
        let result = edit(&mut value);
        values.put(key, value);
        Some(result)
    }
}

/// Holds the running values for the length of a loop.
pub struct EditSource<'a, S> {
    edits: RefMut<'a, Edits>,
    cx: &'a Context<'a>,
    output: usize,
    table: &'a mut Table,
    value: PhantomData<fn(S) -> S>,
}

/// The values of `S`, as the step's earlier calls have left them.
pub struct RunningValues<'a, S>(Editor<'a, S>);

enum Editor<'a, S> {
    InPlace(InPlace<'a, S>),
    OnClones(OnClones<'a, S>),
}

/// What a committer with `on =` returns: facts for the next step.
#[diagnostic::on_unimplemented(
    message = "a committer with `on =` cannot return `{Self}`",
    label = "expected facts, or a `Result` of facts and an error",
    note = "it changes its output through `&mut`, and returns `()`, a `#[fact]`, or an `Option`, tuple, array or \
            `ArrayVec` of those; any of them may be in a `Result` whose error converts to `Box<dyn Error + Send + Sync>`"
)]
pub trait Sequel<'a> {
    /// The facts that the committer may emit.
    const ACCESS: Access;
    /// Where the facts are written.
    type Outlet;

    /// Takes from `ports` one port for each fact in the access.
    fn bind(ports: &mut Ports<'a>) -> Self::Outlet;

    /// Emits the facts on the call's subject, and tells whether the loop goes on.
    fn land(self, outlet: &mut Self::Outlet, call: Call) -> bool;
}

/// Implements `Sequel` for an `Outcome`. A blanket impl would cover `Result`, whose `Err` is an error here, not a fact.
macro_rules! outcomes {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> Sequel<'a> for $type {
            const ACCESS: Access = <Self as Outcome<'a>>::ACCESS;
            type Outlet = <Self as Outcome<'a>>::Outlet;

            #[inline]
            fn bind(ports: &mut Ports<'a>) -> Self::Outlet {
                <Self as Outcome<'a>>::bind(ports)
            }

            #[inline]
            fn land(self, outlet: &mut Self::Outlet, call: Call) -> bool {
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
    fn bind(ports: &mut Ports<'a>) -> Self::Outlet {
        (O::bind(ports), ports.cx)
    }

    #[inline]
    fn land(self, (outlet, cx): &mut Self::Outlet, call: Call) -> bool {
        self.map(|facts| facts.land(outlet, call)).map_err(|error| cx.outbox.refuse(error.into())).is_ok()
    }
}
