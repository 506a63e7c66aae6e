//! The stacks that have come to a `Wait`, and are kept as state.

use std::{collections::VecDeque, fmt, hash::Hasher, sync::Arc};

use super::{AnyFact, Fact, TypeInfo};
use crate::{Entity, Value, ValueHasher};

/// The stacks that wait on one entity, oldest first.
///
/// A schema has this output if a rule takes a `Wait`. As an output it is undone, hashed, saved and copied like any
/// state. Only the engine writes it, and no tick publishes it.
#[crate::output(name = "cascade::Waiting")]
#[derive(Clone, Default)]
pub(crate) struct Waiting(pub Stacks);

/// The contents of [`Waiting`]. It is a separate type so that it can have its own `Value` impl.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stacks(pub VecDeque<WaitingStack>);

/// What is left of a stack of [`Then`](crate::Then) facts that has come to a [`Wait`](crate::Wait).
///
/// [`Simulation::waiting`](crate::Simulation::waiting) lists them.
#[derive(Clone)]
pub struct WaitingStack {
    pub(crate) entity: Entity,
    pub(crate) awaited: &'static TypeInfo,
    /// The rest of the stack, from the top down.
    pub(crate) remaining: Arc<[Remaining]>,
}

/// One entry of a [`WaitingStack`].
#[derive(Debug)]
pub(crate) enum Remaining {
    Fact(AnyFact),
    /// A further stop, for this fact on this entity.
    Wait(&'static TypeInfo, Entity),
}

impl WaitingStack {
    /// The entity on which the awaited fact must be emitted.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Whether the stack waits for an `F`.
    pub fn waits_for<F: Fact>(&self) -> bool {
        self.awaited.shape.id() == F::INFO.shape.id()
    }

    /// The name of the type of fact that the stack waits for.
    pub fn awaited_name(&self) -> String {
        self.awaited.name.to_string()
    }

    /// The facts that are held back until the answer, in the order in which they will come.
    pub fn facts(&self) -> impl Iterator<Item = &AnyFact> {
        self.remaining.iter().filter_map(|place| if let Remaining::Fact(fact) = place { Some(fact) } else { None })
    }

    /// Whether the two are copies of one stack, rather than only equal.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.remaining, &other.remaining)
    }
}

impl fmt::Debug for WaitingStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut stack = f.debug_struct("WaitingStack");
        stack.field("entity", &self.entity).field("awaited", &self.awaited).field("remaining", &self.remaining).finish()
    }
}

impl fmt::Display for WaitingStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the stack that waits for `{}` on {}", self.awaited.name, self.entity)
    }
}

/// Each stop and fact, as its position in its stack, its type, its entity and, for a fact, its value.
fn parts(stacks: &Stacks) -> impl Iterator<Item = (usize, &'static TypeInfo, Entity, Option<&AnyFact>)> {
    stacks.0.iter().flat_map(|stack| {
        let remaining = (1..).zip(stack.remaining.iter()).map(|(place, remaining)| match remaining {
            Remaining::Fact(fact) => (place, fact.info, fact.entity(), Some(fact)),
            &Remaining::Wait(awaited, entity) => (place, awaited, entity, None),
        });
        std::iter::once((0, stack.awaited, stack.entity, None)).chain(remaining)
    })
}

impl Value for Stacks {
    fn same(&self, other: &Self) -> bool {
        parts(self).count() == parts(other).count()
            && parts(self).zip(parts(other)).all(|(ours, theirs)| {
                let values = [ours.3, theirs.3].map(|fact| fact.map(AnyFact::value));
                (ours.0, ours.1.shape.id(), ours.2) == (theirs.0, theirs.1.shape.id(), theirs.2)
                    && match values {
                        [Some(ours), Some(theirs)] => ours.same(theirs),
                        [ours, theirs] => ours.is_none() && theirs.is_none(),
                    }
            })
    }

    fn hash_value(&self, hasher: &mut ValueHasher) {
        for (place, info, entity, fact) in parts(self) {
            hasher.write_u64(2 * place as u64 + u64::from(fact.is_some()));
            info.name.hash_stable(hasher);
            entity.hash_value(hasher);
            fact.into_iter().for_each(|fact| fact.value().hash(hasher));
        }
    }
}
