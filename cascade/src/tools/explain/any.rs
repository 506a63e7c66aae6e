//! Values, mutations and events of any type, for logs and tools.

use std::fmt;

use super::{Explainer, Unexplained, Why, tree};
use crate::{
    Entity, Schema,
    base::{SHOWN, Stamp, abridge},
    schema::TypeInfo,
    storage::Borrowed,
};

/// A reference to a fact, output or event of any type.
///
/// `{:?}` prints the whole value. `{}` shortens a long one, and puts an enum's name before its variant.
#[derive(Clone, Copy)]
pub struct AnyValue<'a> {
    pub(crate) info: &'static TypeInfo,
    pub(crate) value: Borrowed<'a>,
}

impl<'a> AnyValue<'a> {
    /// The name of its type, such as `Damage<Fire>`.
    pub fn name(self) -> String {
        self.info.name.to_string()
    }

    /// The value, if it is a `T`.
    pub fn get<T: 'static>(self) -> Option<&'a T> {
        self.value.downcast()
    }

    /// The whole value.
    pub(crate) fn text(self) -> String {
        self.info.text_of(self.value)
    }
}

impl fmt::Debug for AnyValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl fmt::Display for AnyValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&abridge(self.text(), SHOWN))
    }
}

/// A mutation of any output, from [`Simulation::all_mutations`](crate::Simulation::all_mutations).
///
/// It prints as `Health(10) -> Health(7) on #2`.
#[derive(Clone, Copy)]
pub struct AnyMutation<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) explainer: Option<Explainer<'a>>,
    pub(crate) output: u32,
    pub(crate) entity: Entity,
    pub(crate) previous: Option<AnyValue<'a>>,
    pub(crate) next: Option<AnyValue<'a>>,
}

impl<'a> AnyMutation<'a> {
    /// The name of the output.
    pub fn name(self) -> String {
        self.schema.outputs()[self.output as usize].info.name.to_string()
    }

    /// The entity whose output changed.
    pub fn entity(self) -> Entity {
        self.entity
    }

    /// The last published value. `None` if the entity has just got the output.
    pub fn previous(self) -> Option<AnyValue<'a>> {
        self.previous
    }

    /// The value now. `None` if the entity has lost the output, or was destroyed.
    pub fn next(self) -> Option<AnyValue<'a>> {
        self.next
    }

    /// What led to the mutation, as [`Simulation::why`](crate::Simulation::why) gives it.
    ///
    /// # Errors
    ///
    /// [`Unexplained::NoTrace`], if the tick was not [traced](crate::Simulation::set_tracing).
    pub fn why(self) -> Result<Why<'a>, Unexplained> {
        Ok(tree::why_mutation(self.explainer.ok_or(Unexplained::NoTrace)?, self))
    }
}

impl fmt::Display for AnyMutation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_change(f, self.previous, self.next)?;
        write!(f, " on {}", self.entity)
    }
}

impl fmt::Debug for AnyMutation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { entity, previous, next, .. } = self;
        f.debug_struct("AnyMutation").field("entity", entity).field("previous", previous).field("next", next).finish()
    }
}

pub(super) fn write_change(
    f: &mut fmt::Formatter<'_>,
    previous: Option<AnyValue<'_>>,
    next: Option<AnyValue<'_>>,
) -> fmt::Result {
    let side = |value: Option<AnyValue<'_>>| value.map_or_else(|| "none".to_owned(), |value| value.to_string());
    write!(f, "{} -> {}", side(previous), side(next))
}

/// An event of any type, from [`Simulation::all_events`](crate::Simulation::all_events).
///
/// It prints as `Died on #2`.
#[derive(Clone, Copy)]
pub struct AnyEvent<'a> {
    pub(crate) explainer: Option<Explainer<'a>>,
    pub(crate) stamp: Stamp,
    pub(crate) value: AnyValue<'a>,
}

impl<'a> AnyEvent<'a> {
    /// The entity that it is about.
    pub fn entity(self) -> Entity {
        self.stamp.entity
    }

    /// The event.
    pub fn value(self) -> AnyValue<'a> {
        self.value
    }

    /// What led to the event.
    ///
    /// # Errors
    ///
    /// [`Unexplained::NoTrace`], if the tick was not [traced](crate::Simulation::set_tracing).
    pub fn why(self) -> Result<Why<'a>, Unexplained> {
        Ok(tree::why_event(self.explainer.ok_or(Unexplained::NoTrace)?, self))
    }
}

impl fmt::Display for AnyEvent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.value, self.entity())
    }
}

impl fmt::Debug for AnyEvent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyEvent").field("entity", &self.entity()).field("value", &self.value).finish()
    }
}
