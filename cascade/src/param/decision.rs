//! What a committer or a veto can return.

use std::error::Error;

use super::{Call, Context};
use crate::{
    Entity, Output,
    facts::{Plan, Veto},
    schema::{Access, Policy, Usage},
    storage::{SinkOf, Table, TableOf},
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
    /// What it commits.
    const ACCESS: Access;
    /// Where it is planned.
    type Outlet;

    /// Takes the output's port from `cx`.
    fn bind(cx: &'a Context<'a>) -> Self::Outlet;

    /// Plans the change, if it is one, and tells whether the loop goes on.
    fn land(self, outlet: &Self::Outlet, call: Call) -> bool;
}

pub struct Planner<'a, S> {
    table: TableOf<'a, S>,
    updated: SinkOf<'a, Entity, S>,
    plan: &'a Plan,
}

impl<S: Output> Planner<'_, S> {
    /// Plans `next` for a subject that has `old`. A committer that takes `&S` has found that already.
    #[inline]
    pub fn replace(&self, old: &S, next: S, call: Call) {
        if const { matches!(S::INFO.policy(), Policy::Marker) } || !old.unchanged(&next) {
            self.updated.push(call.cause.entity, next);
        }
    }
}

#[inline(never)]
fn take_plan<'a>(cx: &Context<'a>) -> (&'a Table, &'a Plan) {
    let port = cx.take_port();
    (&cx.world.stores[port.number as usize].table, &cx.outbox.plans[port.place as usize])
}

#[diagnostic::do_not_recommend]
impl<'a, S: Output> Decision<'a> for S {
    const ACCESS: Access = Access::Type(Usage::Commit, S::INFO);
    type Outlet = Planner<'a, S>;

    #[inline]
    fn bind(cx: &'a Context<'a>) -> Self::Outlet {
        let (table, plan) = take_plan(cx);
        Planner { table: table.of(), updated: plan.updated.of(), plan }
    }

    #[inline]
    fn land(self, outlet: &Self::Outlet, call: Call) -> bool {
        match outlet.table.get(call.cause.entity.slot()) {
            Some(old) => outlet.replace(old, self, call),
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
    fn bind(cx: &'a Context<'a>) -> Self::Outlet {
        (cx.ports[cx.bound.get() as usize].number, S::bind(cx), cx)
    }

    #[inline]
    fn land(self, (output, planner, cx): &Self::Outlet, call: Call) -> bool {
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
    fn bind(cx: &'a Context<'a>) -> Self::Outlet {
        (D::bind(cx), cx)
    }

    #[inline]
    fn land(self, (outlet, cx): &Self::Outlet, call: Call) -> bool {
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
    /// Nothing.
    const ACCESS: Access = Access::NONE;

    /// Gives `cx` back.
    #[inline]
    fn bind(cx: &'a Context<'a>) -> &'a Context<'a> {
        cx
    }

    /// Records the verdict.
    fn land(self, cx: &&'a Context<'a>, call: Call);
}

#[diagnostic::do_not_recommend]
impl<'a> Verdict<'a> for bool {
    #[inline]
    fn land(self, cx: &&'a Context<'a>, call: Call) {
        if self {
            veto(cx, call.index as u32);
        }
    }
}

#[inline(never)]
fn veto(cx: &Context<'_>, index: u32) {
    let (fact, row) = (cx.calls.source.expect("a veto has a trigger"), cx.calls.first_row + index);
    cx.outbox.vetoes.borrow_mut().push(Veto { fact, row, rule: cx.rule.number });
}
