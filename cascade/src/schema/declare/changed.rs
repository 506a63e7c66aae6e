//! The fact that an `on_change` rule runs for.

use std::fmt;

use super::{Data, Fact, IsFact, Kind, Mutation, Name, Output, React, Site, TypeInfo};
use crate::{
    base::{FieldType, Generated, ValueHasher},
    storage::{Borrowed, Shape},
};

/// The fact that the last step has changed the output `S`. Only the engine makes it, and it is the trigger of
/// `on_change = S`.
///
/// It has the previous value only if a rule takes `Previous<S>`, and both values in a traced tick.
pub struct Changed<S>(pub(crate) Mutation<S>);

/// Makes and reads the [`Changed`] of one output.
pub struct ChangeMethods {
    pub(crate) make: React,
    /// The previous value, and the next.
    pub(crate) values: fn(Borrowed<'_>) -> [Option<Borrowed<'_>>; 2],
}

impl<S: Output + Send + Sync> Data for Changed<S> {
    const INFO: &'static TypeInfo = &TypeInfo {
        name: Name::new(Site::new("cascade::Changed", file!(), line!(), 0))
            .with_arguments(std::slice::from_ref(&S::INFO.name)),
        kind: Kind::Change(
            S::INFO,
            &ChangeMethods {
                make: |rows, stamp, previous, next| {
                    rows.of_mut().push(stamp, Self(Mutation::cloned(stamp.entity, [previous, next])));
                },
                values: |change| change.downcast::<Self>().map_or([None; 2], |change| change.0.values()),
            },
        ),
        shape: Shape::of::<Self, Generated>(),
        codec: None,
    };
    type Class = IsFact;
}

impl<S: Output + Send + Sync> Fact for Changed<S> {}

impl<S: Output + Send + Sync> FieldType<Generated> for Changed<S> {
    fn same(&self, other: &Self) -> bool {
        FieldType::<Generated>::same(&self.0, &other.0)
    }

    fn hash(&self, hasher: &mut ValueHasher) {
        FieldType::<Generated>::hash(&self.0, hasher);
    }

    fn duplicate(&self) -> Self {
        Self(FieldType::<Generated>::duplicate(&self.0))
    }

    fn debug(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&S::INFO.text_of_change(self.0.values()))
    }
}
