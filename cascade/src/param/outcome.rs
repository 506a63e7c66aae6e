//! What a reducer can return.

use arrayvec::ArrayVec;

use super::{Call, Context};
use crate::{
    Fact,
    base::Stamp,
    facts::Outbox,
    schema::{Access, Usage},
    storage::SinkOf,
};

/// Facts that land on the subject of the call that returns them.
#[diagnostic::on_unimplemented(
    message = "a reducer cannot return `{Self}`",
    label = "expected facts",
    note = "a reducer returns `()`, a `#[fact]`, or an `Option`, `Result`, tuple, array or `ArrayVec` of those; \
            for any number of facts, take `Emit<F>`, and for an event `Publish<E>`",
    note = "only its `#[committer]` may return an output: return a fact that the committer reads"
)]
pub trait Outcome<'a> {
    /// What it may emit.
    const ACCESS: Access;
    /// Where it lands.
    type Outlet;

    /// Takes from `cx` one port for each fact in the access.
    fn bind(cx: &'a Context<'a>) -> Self::Outlet;

    /// Emits the facts on the call's subject.
    fn land(self, outlet: &Self::Outlet, call: Call);
}

pub struct Outlet<'a, F> {
    sink: SinkOf<'a, Stamp, F>,
    outbox: &'a Outbox,
}

#[diagnostic::do_not_recommend]
impl<'a, F: Fact> Outcome<'a> for F {
    const ACCESS: Access = Access::Type(Usage::Return, F::INFO);
    type Outlet = Outlet<'a, F>;

    #[inline]
    fn bind(cx: &'a Context<'a>) -> Self::Outlet {
        Outlet { sink: cx.take_sink().of(), outbox: cx.outbox }
    }

    #[inline]
    fn land(self, outlet: &Self::Outlet, call: Call) {
        outlet.sink.push(outlet.outbox.stamp(call.cause.entity, call.cause), self);
    }
}

/// Implements `Outcome` for a container of outcomes.
macro_rules! containers {
    ($([$($generics:tt)*] $type:ty, $access:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, O: Outcome<'a>, $($generics)*> Outcome<'a> for $type {
            const ACCESS: Access = $access;
            type Outlet = O::Outlet;

            #[inline]
            fn bind(cx: &'a Context<'a>) -> Self::Outlet {
                O::bind(cx)
            }

            #[inline]
            fn land(self, outlet: &Self::Outlet, call: Call) {
                self.into_iter().for_each(|outcome| outcome.land(outlet, call));
            }
        }
    )*};
}

containers! {
    [] Option<O>, O::ACCESS;
    [const N: usize] [O; N], Access::Repeated(&O::ACCESS);
    [const N: usize] ArrayVec<O, N>, Access::Repeated(&O::ACCESS);
}

#[diagnostic::do_not_recommend]
impl<'a, A: Outcome<'a>, B: Outcome<'a>> Outcome<'a> for Result<A, B> {
    const ACCESS: Access = Access::Either(&[A::ACCESS, B::ACCESS]);
    type Outlet = (A::Outlet, B::Outlet);

    #[inline]
    fn bind(cx: &'a Context<'a>) -> Self::Outlet {
        (A::bind(cx), B::bind(cx))
    }

    #[inline]
    fn land(self, outlet: &Self::Outlet, call: Call) {
        match self {
            Ok(outcome) => outcome.land(&outlet.0, call),
            Err(outcome) => outcome.land(&outlet.1, call),
        }
    }
}

macro_rules! tuple {
    ($($O:ident $index:tt),*) => {
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<'a, $($O: Outcome<'a>),*> Outcome<'a> for ($($O,)*) {
            const ACCESS: Access = Access::Many(&[$($O::ACCESS),*]);
            type Outlet = ($($O::Outlet,)*);

            #[inline]
            fn bind(cx: &'a Context<'a>) -> Self::Outlet {
                ($($O::bind(cx),)*)
            }

            #[inline]
            fn land(self, outlet: &Self::Outlet, call: Call) {
                $(self.$index.land(&outlet.$index, call);)*
            }
        }
    };
}

crate::base::for_each_tuple!(tuple);
