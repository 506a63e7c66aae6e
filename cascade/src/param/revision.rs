//! What a modifier takes and returns.

use super::{Call, Context, Ports, decision::veto};
use crate::{
    base::Stamp,
    schema::{Access, Data, Usage},
    storage::{Borrowed, Window},
};

/// A clone of a fact or an output, which need not implement `Clone`.
#[inline]
pub fn duplicate<T: Data>(value: &T) -> T {
    Borrowed::new(value, &T::INFO.shape).duplicate()
}

/// The result of a modifier of `F`.
#[diagnostic::on_unimplemented(
    message = "a modifier of `{F}` cannot return `{Self}`",
    label = "expected `{F}` or `Option<{F}>`",
    note = "return the changed fact, or `None` to drop it; to emit other facts, take `Emit<G>`"
)]
pub trait Revision<'a, F: Data>: Sized {
    /// The fact that the modifier replaces.
    const ACCESS: Access = Access::Type(Usage::Modify, F::INFO);

    /// Takes the port of the results from `ports`.
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Results<'a, F> {
        let cx = ports.cx;
        Results { window: cx.sinks.window(ports.take().place, cx.len()), cx }
    }

    /// Records the new value, or that the fact is dropped.
    fn land(self, results: &mut Results<'a, F>, call: Call);
}

pub struct Results<'a, F> {
    window: Window<'a, Stamp, F>,
    cx: &'a Context<'a>,
}

#[diagnostic::do_not_recommend]
impl<'a, F: Data> Revision<'a, F> for F {
    #[inline]
    fn land(self, results: &mut Results<'a, F>, call: Call) {
        let row = results.cx.calls.first_row + call.index as u32;
        results.window.push(Stamp { entity: call.cause.entity, serial: 0, root: row }, self);
    }
}

#[diagnostic::do_not_recommend]
impl<'a, F: Data> Revision<'a, F> for Option<F> {
    #[inline]
    fn land(self, results: &mut Results<'a, F>, call: Call) {
        match self {
            Some(fact) => Revision::<F>::land(fact, results, call),
            None => veto(results.cx, call.index as u32),
        }
    }
}
