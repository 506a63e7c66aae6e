//! What a derived rule returns.

use std::cell::RefMut;

use super::{Call, Context, Decision, Ports, decision::Planner};
use crate::{Output, schema::Access};

/// A derived rule's result.
#[diagnostic::on_unimplemented(
    message = "a derived rule cannot return `{Self}`",
    label = "expected one output",
    note = "a derived rule returns an `#[output]` `S`, or `Option<S>` if some entities are to have none"
)]
pub trait Derivation<'a> {
    /// The output that the rule writes.
    const ACCESS: Access;
    /// The output.
    type Output: Output;

    /// Takes the output's port from `ports`.
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Outlet<'a, Self::Output> {
        let (cx, output) = (ports.cx, ports.peek().number);
        Outlet { cx, output, planner: <Self::Output as Decision>::bind(ports), ends: cx.outbox.read_ends.borrow_mut() }
    }

    /// Plans the change, if there is any, and marks the end of the call's reads.
    fn land(self, outlet: &mut Outlet<'a, Self::Output>, call: Call);
}

pub struct Outlet<'a, S> {
    cx: &'a Context<'a>,
    output: u32,
    planner: Planner<'a, S>,
    ends: RefMut<'a, Vec<u32>>,
}

impl<S> Outlet<'_, S> {
    #[inline]
    fn end_call(&mut self) {
        self.ends.push(self.cx.outbox.reads.end_call());
    }
}

#[diagnostic::do_not_recommend]
impl<'a, S: Output> Derivation<'a> for S {
    const ACCESS: Access = <S as Decision>::ACCESS;
    type Output = S;

    #[inline]
    fn land(self, outlet: &mut Outlet<'a, S>, call: Call) {
        Decision::land(self, &mut outlet.planner, call);
        outlet.end_call();
    }
}

#[diagnostic::do_not_recommend]
impl<'a, S: Output> Derivation<'a> for Option<S> {
    const ACCESS: Access = <S as Decision>::ACCESS;
    type Output = S;

    #[inline]
    fn land(self, outlet: &mut Outlet<'a, S>, call: Call) {
        match self {
            Some(value) => _ = Decision::land(value, &mut outlet.planner, call),
            None if outlet.planner.old(call).is_none() => {}
            None => outlet.cx.outbox.removals.borrow_mut().push((outlet.output, call.cause.entity)),
        }
        outlet.end_call();
    }
}
