//! The `&mut` parameter of a committer with `on =`.
//!
//! A parameter has no owner that outlives its binding, so the running value's copy is leaked.

use super::{Datum, Rule, Value, call::Call, outcome::Outcome, param::Param, type_of};

impl<'a, S: Datum> Param<'a> for &'a mut Option<S> {
    fn declare(rule: &mut Rule) {
        S::declare(rule);
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        let (entity, output) = (call.subject.entity, type_of::<S>());
        let committed = || call.output(output);
        let running = call.attempt.writes.written.get(&(entity, output)).map_or_else(committed, Option::as_ref);
        Some(Box::leak(Box::new(running.map(|value| value.get::<S>().clone()))))
    }
}

impl<'a, S: Datum> Param<'a> for &'a mut S {
    fn declare(rule: &mut Rule) {
        S::declare(rule);
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        <&mut Option<S>>::bind(call)?.as_mut()
    }
}

pub trait Edited {
    /// Makes this the running value, after the call.
    fn keep(&self, call: Call<'_>);
}

impl<S: Datum> Edited for Option<S> {
    fn keep(&self, call: Call<'_>) {
        call.effects.borrow_mut().written = Some(self.clone().map(Value::new));
    }
}

impl<S: Datum> Edited for S {
    fn keep(&self, call: Call<'_>) {
        Some(self.clone()).keep(call);
    }
}
