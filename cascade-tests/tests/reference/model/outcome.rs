//! What a rule can return.

use std::{error::Error, fmt};

use cascade::{ArrayVec, Commit};

use super::{Datum, FaultKind, Kind, Rule, Value, call::Call, rule::Role, type_of};

pub trait Outcome {
    fn declare(_: &mut Rule) {}
    fn land(self, call: Call<'_>);
}

impl Outcome for () {
    fn land(self, _: Call<'_>) {}
}

/// The verdict of a veto or an invariant.
impl Outcome for bool {
    fn land(self, call: Call<'_>) {
        match call.rule.role {
            Role::Invariant if self => {}
            Role::Invariant => call.fail(FaultKind::Invariant),
            _ => call.effects.borrow_mut().vetoed = self,
        }
    }
}

impl<T: Datum> Outcome for T {
    fn declare(rule: &mut Rule) {
        match T::KIND {
            Kind::Output(policy) => rule.commits = Some((type_of::<T>(), policy)),
            _ => rule.emits.push(type_of::<T>()),
        }
    }

    fn land(self, call: Call<'_>) {
        match T::KIND {
            Kind::Output(_) => call.effects.borrow_mut().written = Some(Some(Value::new(self))),
            _ => call.send(call.subject.entity, Value::new(self)),
        }
    }
}

impl<S: Datum> Outcome for Commit<S> {
    fn declare(rule: &mut Rule) {
        S::declare(rule);
    }

    fn land(self, call: Call<'_>) {
        match self {
            Commit::Keep => {}
            Commit::Set(value) => value.land(call),
            Commit::Remove => call.effects.borrow_mut().written = Some(None),
        }
    }
}

impl<A: Outcome, B: Outcome> Outcome for Result<A, B> {
    fn declare(rule: &mut Rule) {
        <(A, B)>::declare(rule);
    }

    fn land(self, call: Call<'_>) {
        self.map_or_else(|b| b.land(call), |a| a.land(call));
    }
}

impl<A: Outcome, B: Outcome> Outcome for (A, B) {
    fn declare(rule: &mut Rule) {
        A::declare(rule);
        B::declare(rule);
    }

    fn land(self, call: Call<'_>) {
        self.0.land(call);
        self.1.land(call);
    }
}

impl<A: Outcome, B: Outcome, C: Outcome> Outcome for (A, B, C) {
    fn declare(rule: &mut Rule) {
        <(A, (B, C))>::declare(rule);
    }

    fn land(self, call: Call<'_>) {
        (self.0, (self.1, self.2)).land(call);
    }
}

macro_rules! each_item_lands {
    ($([$($generics:tt)*] $collection:ty;)*) => {$(
        impl<T: Outcome, $($generics)*> Outcome for $collection {
            fn declare(rule: &mut Rule) {
                T::declare(rule);
            }

            fn land(self, call: Call<'_>) {
                self.into_iter().for_each(|item| item.land(call));
            }
        }
    )*};
}

each_item_lands! {
    [] Option<T>;
    [const N: usize] [T; N];
    [const N: usize] ArrayVec<T, N>;
}

/// The error of a committer or an invariant.
#[derive(Debug)]
pub struct Refused;

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("refused")
    }
}

impl Error for Refused {}

impl Outcome for Refused {
    fn land(self, call: Call<'_>) {
        call.fail(if call.rule.role == Role::Invariant { FaultKind::Invariant } else { FaultKind::Committer });
    }
}
