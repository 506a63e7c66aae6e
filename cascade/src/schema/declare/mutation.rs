//! Committed changes of outputs, owned and borrowed.

use std::fmt;

use crate::{
    Entity, Fact, Output,
    base::{FieldType, Generated, Stamp, Value, ValueHasher},
    schema::{Data, Kind, Name, Policy, Site, TypeInfo},
    storage::{Borrowed, Owned, Rows, Shape},
};

/// A committed change of the output `S`, with its values.
///
/// It is also a fact: a rule with `on = Mutation<S>` gets it in the tick after the commit. Like any fact it is rejected
/// if its entity is dead, so to clean up after a death, use `on = Destroy`.
///
/// ```
/// # use cascade::prelude::*;
/// # #[output] struct Level(u32);
/// # #[fact] struct Celebrate;
/// #[reducer(on = Mutation<Level>)]
/// fn level_up(change: &Mutation<Level>) -> Option<Celebrate> {
///     (change.next()?.0 > change.previous()?.0).then_some(Celebrate)
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Mutation<S> {
    pub(crate) entity: Entity,
    pub(crate) previous: Option<S>,
    pub(crate) next: Option<S>,
}

impl<S> Mutation<S> {
    /// Whose output changed.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The value before. `None` if the entity has just got the output.
    pub fn previous(&self) -> Option<&S> {
        self.previous.as_ref()
    }

    /// The value after. `None` if the entity has lost the output, or was destroyed.
    pub fn next(&self) -> Option<&S> {
        self.next.as_ref()
    }

    /// The previous and the next value.
    pub fn into_values(self) -> (Option<S>, Option<S>) {
        (self.previous, self.next)
    }
}

/// A change of the output `S` in the last committed tick, from
/// [`Simulation::mutations`](crate::Simulation::mutations).
#[derive(Debug, PartialEq, Eq)]
pub struct MutationRef<'a, S> {
    pub(crate) entity: Entity,
    pub(crate) previous: Option<&'a S>,
    pub(crate) next: Option<&'a S>,
}

impl<'a, S> MutationRef<'a, S> {
    /// Whose output changed.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The last published value. `None` if the entity has just got the output.
    #[inline]
    pub fn previous(&self) -> Option<&'a S> {
        self.previous
    }

    /// The value now. `None` if the entity has lost the output, or was destroyed.
    #[inline]
    pub fn next(&self) -> Option<&'a S> {
        self.next
    }
}

crate::base::copy!([S] MutationRef<'_, S>);

/// Builds a `Mutation<S>` from a stamp, a previous value and a next value, and adds it to the rows.
pub type React = fn(&mut Rows<Stamp>, Stamp, Option<Borrowed<'_>>, Option<Borrowed<'_>>);

/// Makes and joins the [`Mutation`]s of one output.
pub struct ReactionMethods {
    pub(crate) make: React,
    /// Gives the mutation in a row the previous value of an older mutation. Returns whether it is still a change.
    pub(crate) join: fn(&mut Rows<Stamp>, usize, Owned<'_>) -> bool,
}

impl<S: Output + Send + Sync> Data for Mutation<S> {
    const INFO: &'static TypeInfo = &TypeInfo {
        name: Name::new(Site::new("cascade::Mutation", file!(), line!(), 0))
            .with_arguments(std::slice::from_ref(&S::INFO.name)),
        kind: Kind::Reaction(
            S::INFO,
            &ReactionMethods {
                make: |rows, stamp, previous, next| {
                    rows.of_mut().push(stamp, Self::cloned(stamp.entity, [previous, next]))
                },
                join: |rows, row, older| {
                    let mut rows = rows.of_mut::<Self>();
                    let joined = rows.row(row).1;
                    joined.previous = older.into_typed::<Self>().previous;
                    match (&joined.previous, &joined.next) {
                        (Some(previous), Some(next)) => S::INFO.policy() == Policy::Marker || !previous.unchanged(next),
                        (previous, next) => previous.is_some() || next.is_some(),
                    }
                },
            },
        ),
        shape: Shape::of::<Self, Generated>(),
        codec: cfg_select! {
            feature = "serde" => Some(crate::schema::Codec::of_mutation::<S>()),
            _ => None,
        },
    };
    type Class = super::IsFact;
}

impl<S: Output + Send + Sync> Fact for Mutation<S> {}

impl<S: Output> Mutation<S> {
    /// A mutation with clones of these values.
    #[inline]
    pub(crate) fn cloned(entity: Entity, [previous, next]: [Option<Borrowed<'_>>; 2]) -> Self {
        // By way of `S`, so that the compiler knows the shape and can inline its clone.
        let clone = |value: Borrowed<'_>| Some(Borrowed::new(value.downcast::<S>()?, &S::INFO.shape).duplicate());
        Self { entity, previous: previous.and_then(clone), next: next.and_then(clone) }
    }

    /// The previous and the next value, type-erased. An output need not derive any trait, so its operations come from
    /// its shape.
    pub(crate) fn values(&self) -> [Option<Borrowed<'_>>; 2] {
        [&self.previous, &self.next].map(|value| value.as_ref().map(|value| Borrowed::new(value, &S::INFO.shape)))
    }
}

impl<S: Output + Send + Sync> FieldType<Generated> for Mutation<S> {
    fn same(&self, other: &Self) -> bool {
        self.values().into_iter().zip(other.values()).all(|pair| match pair {
            (Some(ours), Some(theirs)) => ours.same(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        })
    }

    fn hash(&self, hasher: &mut ValueHasher) {
        for value in self.values() {
            value.is_some().hash_value(hasher);
            value.inspect(|value| value.hash(hasher));
        }
    }

    fn duplicate(&self) -> Self {
        Self::cloned(self.entity, self.values())
    }

    fn debug(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [previous, next] = self.values();
        f.debug_struct("Mutation").field("previous", &previous).field("next", &next).finish()
    }
}
