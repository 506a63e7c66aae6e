//! What a reducer can return.

use arrayvec::ArrayVec;

use super::{Call, Ports};
use crate::{
    Fact,
    base::Stamp,
    facts::{Outbox, is_counted},
    schema::{Access, Usage},
    storage::{Borrowed, Window},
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
    /// The facts that the rule may emit.
    const ACCESS: Access;
    /// Where the facts are written.
    type Outlet;

    /// Takes from `ports` one port for each fact in the access.
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self::Outlet {
        Self::bind_for(ports, ports.cx.len())
    }

    /// Binds the outlet, with room for `times` calls of `land`.
    fn bind_for(ports: &mut Ports<'a>, times: usize) -> Self::Outlet;

    /// Emits the facts on the call's subject.
    fn land(self, outlet: &mut Self::Outlet, call: Call);
}

pub struct Outlet<'a, F> {
    sink: Window<'a, Stamp, F>,
    outbox: &'a Outbox,
}

#[diagnostic::do_not_recommend]
impl<'a, F: Fact> Outcome<'a> for F {
    const ACCESS: Access = Access::Type(Usage::Return, F::INFO);
    type Outlet = Outlet<'a, F>;

    #[inline]
    fn bind_for(ports: &mut Ports<'a>, times: usize) -> Self::Outlet {
        if const { is_counted::<F>() } {
            ports.cx.begin_counting();
        }
        Outlet { sink: ports.cx.sinks.window(ports.take().place, times), outbox: ports.cx.outbox }
    }

    #[inline]
    fn land(self, outlet: &mut Self::Outlet, call: Call) {
        if const { is_counted::<F>() } && !outlet.outbox.has_room_for(Borrowed::new(&self, &F::INFO.shape), call.cause)
        {
            return;
        }
        outlet.sink.push(outlet.outbox.stamp(call.cause.entity, call.cause), self);
    }
}

/// Implements `Outcome` for a container of outcomes.
macro_rules! containers {
    ($([$($generics:tt)*] $type:ty, $access:expr, $most:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, O: Outcome<'a>, $($generics)*> Outcome<'a> for $type {
            const ACCESS: Access = $access;
            type Outlet = O::Outlet;

            #[inline]
            fn bind_for(ports: &mut Ports<'a>, times: usize) -> Self::Outlet {
                O::bind_for(ports, times * $most)
            }

            #[inline]
            fn land(self, outlet: &mut Self::Outlet, call: Call) {
                self.into_iter().for_each(|outcome| outcome.land(outlet, call));
            }
        }
    )*};
}

containers! {
    [] Option<O>, O::ACCESS, 1;
    [const N: usize] [O; N], Access::Repeated(&O::ACCESS), N;
    [const N: usize] ArrayVec<O, N>, Access::Repeated(&O::ACCESS), N;
}

#[diagnostic::do_not_recommend]
impl<'a, A: Outcome<'a>, B: Outcome<'a>> Outcome<'a> for Result<A, B> {
    const ACCESS: Access = Access::Either(&[A::ACCESS, B::ACCESS]);
    type Outlet = (A::Outlet, B::Outlet);

    #[inline]
    fn bind_for(ports: &mut Ports<'a>, times: usize) -> Self::Outlet {
        (A::bind_for(ports, times), B::bind_for(ports, times))
    }

    #[inline]
    fn land(self, outlet: &mut Self::Outlet, call: Call) {
        match self {
            Ok(outcome) => outcome.land(&mut outlet.0, call),
            Err(outcome) => outcome.land(&mut outlet.1, call),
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
            fn bind_for(ports: &mut Ports<'a>, times: usize) -> Self::Outlet {
                ($($O::bind_for(ports, times),)*)
            }

            #[inline]
            fn land(self, outlet: &mut Self::Outlet, call: Call) {
                $(self.$index.land(&mut outlet.$index, call);)*
            }
        }
    };
}

crate::base::for_each_tuple!(tuple);
