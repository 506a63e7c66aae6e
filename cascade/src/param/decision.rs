//! What a committer or a veto can return.

use std::error::Error;

use super::{Call, Context, Ports};
use crate::{
    Entity, Output,
    facts::{Plan, Veto},
    schema::{Access, Policy, Usage},
    storage::{TableCursor, TableRef, Window},
};

/// What a committer decides for its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Commit<S> {
    /// Leaves the entity as it is, with or without the output.
    Keep,
    /// Gives the entity this value, as returning a plain `S` does.
    Set(S),
    /// Takes the output from the entity, if it has it.
    Remove,
}

/// A committer's result.
#[diagnostic::on_unimplemented(
    message = "a committer cannot return `{Self}`",
    label = "expected one output",
    note = "a committer returns an `#[output]` `S`, `Commit<S>` (`Keep`, `Set` or `Remove`), \
            or either in a `Result` whose error converts to `Box<dyn Error + Send + Sync>`",
    note = "in place of `None`, return `Commit::Keep` or `Commit::Remove`",
    note = "to emit facts too, give it `on = F`, and change the output through `&mut S`"
)]
pub trait Decision<'a> {
    /// The output that the committer writes.
    const ACCESS: Access;
    /// Where the change is planned.
    type Outlet;

    /// Takes the output's port from `ports`.
    fn bind(ports: &mut Ports<'a>) -> Self::Outlet;

    /// Plans the change, if there is any, and tells whether the loop goes on.
    fn land(self, outlet: &mut Self::Outlet, call: Call) -> bool;
}

pub struct Planner<'a, S> {
    table: TableCursor<'a, S>,
    updated: Window<'a, Entity, S>,
    plan: &'a Plan,
}

impl<S: Output> Planner<'_, S> {
    /// The subject's value, if it has one.
    #[inline]
    pub fn old(&mut self, call: Call) -> Option<&S> {
        self.table.seek(call.cause.entity.slot())
    }

    /// Plans `next` in place of what [`old`](Self::old) has found.
    #[inline]
    pub fn replace(&mut self, next: S, call: Call) {
        if const { matches!(S::INFO.policy(), Policy::Marker) } || !self.table.current().unchanged(&next) {
            self.updated.push(call.cause.entity, self.table.exchange(next));
        }
    }
}

#[inline]
fn take_plan<'a>(ports: &mut Ports<'a>) -> (TableRef<'a>, &'a Plan) {
    let (cx, port) = (ports.cx, ports.take());
    let table = match ports.lent_table.take() {
        Some(table) => TableRef::Exclusive(table),
        None => TableRef::Shared(&cx.world.stores[port.number as usize].table),
    };
    (table, &cx.outbox.plans[port.place as usize])
}

#[diagnostic::do_not_recommend]
impl<'a, S: Output> Decision<'a> for S {
    const ACCESS: Access = Access::Type(Usage::Commit, S::INFO);
    type Outlet = Planner<'a, S>;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self::Outlet {
        let (table, plan) = take_plan(ports);
        Planner { table: table.cursor(), updated: plan.updated.window(ports.cx.len()), plan }
    }

    #[inline]
    fn land(self, outlet: &mut Self::Outlet, call: Call) -> bool {
        match outlet.old(call) {
            Some(_) => outlet.replace(self, call),
            None => outlet.plan.created.of().push(call.cause.entity, self),
        }
        true
    }
}

#[diagnostic::do_not_recommend]
impl<'a, S: Output> Decision<'a> for Commit<S> {
    const ACCESS: Access = <S as Decision>::ACCESS;
    type Outlet = (u32, Planner<'a, S>, &'a Context<'a>);

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self::Outlet {
        (ports.peek().number, S::bind(ports), ports.cx)
    }

    #[inline]
    fn land(self, (output, planner, cx): &mut Self::Outlet, call: Call) -> bool {
        match self {
            Self::Keep => true,
            Self::Set(value) => value.land(planner, call),
            Self::Remove => {
                cx.outbox.removals.borrow_mut().push((*output, call.cause.entity));
                true
            }
        }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, D: Decision<'a>, E: Into<Box<dyn Error + Send + Sync>>> Decision<'a> for Result<D, E> {
    const ACCESS: Access = D::ACCESS;
    type Outlet = (D::Outlet, &'a Context<'a>);

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self::Outlet {
        (D::bind(ports), ports.cx)
    }

    #[inline]
    fn land(self, (outlet, cx): &mut Self::Outlet, call: Call) -> bool {
        match self {
            Ok(decision) => decision.land(outlet, call),
            Err(error) => {
                cx.outbox.refuse(error.into());
                false
            }
        }
    }
}

/// A veto's result.
#[diagnostic::on_unimplemented(
    message = "a veto cannot return `{Self}`",
    label = "expected `bool`",
    note = "return `true` to drop the fact; to emit other facts, take `Emit<F>`"
)]
pub trait Verdict<'a> {
    /// A verdict reads and writes no type.
    const ACCESS: Access = Access::NONE;

    /// Gives the context.
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> &'a Context<'a> {
        ports.cx
    }

    /// Records the verdict.
    fn land(self, cx: &mut &'a Context<'a>, call: Call);
}

#[diagnostic::do_not_recommend]
impl<'a> Verdict<'a> for bool {
    #[inline]
    fn land(self, cx: &mut &'a Context<'a>, call: Call) {
        if self {
            veto(cx, call.index as u32);
        }
    }
}

#[inline(never)]
pub(super) fn veto(cx: &Context<'_>, index: u32) {
    let (fact, row) = (cx.calls.source.expect("the rule has a trigger"), cx.calls.first_row + index);
    cx.outbox.vetoes.borrow_mut().push(Veto { fact, row, rule: cx.rule.number });
}
