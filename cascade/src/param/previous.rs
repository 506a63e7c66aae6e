//! What only an invariant takes and returns.

use std::error::Error;

use super::{Call, Context, Param, Ports, Source, role::Judges};
use crate::{
    Entity, Output, State,
    schema::{Access, Usage},
    world::Transaction,
};

/// In an [`#[invariant]`](crate::invariant), the last published `S`.
pub struct Previous<'a, S> {
    value: Option<&'a S>,
    transaction: &'a Transaction,
    state: State<'a>,
    output: u32,
}

impl<'a, S: Output> Previous<'a, S> {
    /// The subject's. `None` if it had none, or is new.
    pub fn get(&self) -> Option<&'a S> {
        self.value
    }

    /// Another entity's.
    pub fn of(&self, entity: Entity) -> Option<&'a S> {
        if self.state.world.newborn.contains(entity.slot()) {
            return None;
        }
        match self.transaction.previous(self.output, entity) {
            Some(previous) => previous?.downcast(),
            None => self.state.get(entity),
        }
    }
}

impl<'a, S: Output, R: Judges> Param<'a, R> for Previous<'a, S> {
    const ACCESS: Access = Access::Type(Usage::MayHold, S::INFO);
    type Source = Self;
}

impl<'a, S: Output> Source<'a> for Previous<'a, S> {
    type Item = Self;

    fn bind(ports: &mut Ports<'a>) -> Self {
        let cx = ports.cx;
        Self { value: None, transaction: cx.transaction, state: State { world: cx.world }, output: ports.take().number }
    }

    fn fetch(&self, call: Call) -> Option<Self> {
        Some(Self { value: self.of(call.cause.entity), ..*self })
    }
}

/// An invariant's result.
#[diagnostic::on_unimplemented(
    message = "an invariant cannot return `{Self}`",
    label = "expected `bool` or `Result<(), E>`",
    note = "return `true` if it holds; to say what is wrong, return an `Err` that converts to \
            `Box<dyn Error + Send + Sync>`, such as a `String`"
)]
pub trait Judgement<'a> {
    /// Nothing.
    const ACCESS: Access = Access::NONE;

    /// Gives the context.
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> &'a Context<'a> {
        ports.cx
    }

    /// Tells whether the invariant holds, and so the loop goes on.
    fn land(self, cx: &mut &'a Context<'a>, call: Call) -> bool;
}

#[diagnostic::do_not_recommend]
impl<'a> Judgement<'a> for bool {
    #[inline]
    fn land(self, cx: &mut &'a Context<'a>, call: Call) -> bool {
        self || Err::<(), _>("it returned `false`").land(cx, call)
    }
}

#[diagnostic::do_not_recommend]
impl<'a, E: Into<Box<dyn Error + Send + Sync>>> Judgement<'a> for Result<(), E> {
    #[inline]
    fn land(self, cx: &mut &'a Context<'a>, _: Call) -> bool {
        self.map_err(|error| cx.outbox.refuse(error.into())).is_ok()
    }
}
