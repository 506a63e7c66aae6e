//! What an invariant returns.

use std::error::Error;

use super::{Call, Context, Ports};
use crate::schema::Access;

/// An invariant's result.
#[diagnostic::on_unimplemented(
    message = "an invariant cannot return `{Self}`",
    label = "expected `bool` or `Result<(), E>`",
    note = "return `true` if it holds; to say what is wrong, return an `Err` that converts to \
            `Box<dyn Error + Send + Sync>`, such as a `String`"
)]
pub trait Judgement<'a> {
    /// A judgement reads and writes no type.
    const ACCESS: Access = Access::NONE;

    /// Gives the context.
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> &'a Context<'a> {
        ports.cx
    }

    /// Tells whether the invariant holds. The loop goes on only if it does.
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
