//! A fact of any type.

use std::fmt;

use crate::{
    Entity, Fact,
    base::{SHOWN, abridge},
    schema::TypeInfo,
    storage::{Borrowed, Owned, Rows},
};

/// A fact of any type, with its entity, as an error or a waiting stack carries it.
///
/// `{:?}` prints the whole value, and `{}` the start of it and the entity.
pub struct AnyFact {
    pub(crate) info: &'static TypeInfo,
    /// One row.
    rows: Rows<Entity>,
}

impl AnyFact {
    pub(crate) fn new(info: &'static TypeInfo, entity: Entity, value: Owned<'_>) -> Self {
        let mut rows = Rows::new(&info.shape);
        rows.push(entity, value);
        Self { info, rows }
    }

    pub(crate) fn cloned(info: &'static TypeInfo, entity: Entity, value: Borrowed<'_>) -> Self {
        let mut rows = Rows::new(&info.shape);
        rows.push_clone(entity, value);
        Self { info, rows }
    }

    pub(crate) fn value(&self) -> Borrowed<'_> {
        self.rows.value(0)
    }

    /// The entity that it is on.
    pub fn entity(&self) -> Entity {
        self.rows.head(0)
    }

    /// The name of its type, such as `Damage<Fire>`.
    pub fn name(&self) -> String {
        self.info.shown().name.to_string()
    }

    /// The value, if it is an `F`.
    pub fn get<F: Fact>(&self) -> Option<&F> {
        self.rows.value(0).downcast()
    }

    /// Takes the value, if it is an `F`.
    ///
    /// # Errors
    ///
    /// Gives the fact back if it is of another type.
    pub fn take<F: Fact>(mut self) -> Result<F, Self> {
        let mut fact = None;
        if self.get::<F>().is_some() {
            self.rows.drain(|_, value| fact = Some(value.into_typed()));
        }
        fact.ok_or(self)
    }
}

impl fmt::Debug for AnyFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows.value(0).fmt(f)
    }
}

impl fmt::Display for AnyFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", abridge(self.info.text_of(self.rows.value(0)), SHOWN), self.entity())
    }
}
