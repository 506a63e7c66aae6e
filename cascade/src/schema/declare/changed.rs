//! The fact that an `on_change` rule runs for.

use std::fmt;

use super::{Data, Fact, IsFact, Kind, Mutation, Name, Output, Site, TypeInfo};
use crate::{
    base::{FieldType, Generated, ValueHasher},
    storage::{Borrowed, Shape},
};

/// The last step has changed the output `S`. Only the engine makes one, and `on_change = S` is `on` it.
///
/// It has the previous value only if a rule takes `Previous<S>`, and both values in a traced tick.
pub struct Changed<S>(pub(crate) Mutation<S>);

impl<S: Output + Send + Sync> Data for Changed<S> {
    const INFO: &'static TypeInfo = &TypeInfo {
        name: Name::new(Site::new("cascade::Changed", file!(), line!(), 0))
            .with_arguments(std::slice::from_ref(&S::INFO.name)),
        kind: Kind::Change(S::INFO, |rows, stamp, previous, next| {
            let (previous, next) = (previous.map(Borrowed::duplicate), next.map(Borrowed::duplicate));
            rows.of_mut().push(stamp, Self(Mutation { entity: stamp.entity, previous, next }));
        }),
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
        let [previous, next] = self.0.values();
        f.debug_struct("Changed").field("previous", &previous).field("next", &next).finish()
    }
}
