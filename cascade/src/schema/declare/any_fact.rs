//! A fact of any type.

use std::fmt;

use crate::{
    Entity, Fact,
    base::{SHOWN, abridge, panics},
    schema::TypeInfo,
    storage::{Borrowed, Owned, Rows},
};

/// A fact of any type, with its entity, as an error or a waiting stack carries it.
///
/// `{:?}` prints the whole value. `{}` shortens a long one, and adds the entity. If a field's `Clone` panicked when the
/// fact was copied for an error, only that text is kept, and [`get`](Self::get) returns `None`.
pub struct AnyFact {
    pub(crate) info: &'static TypeInfo,
    /// The fact as one row. Empty if only `text` was kept.
    rows: Rows<Entity>,
    text: Option<Box<Text>>,
}

/// What is known of a fact that could not be cloned.
struct Text {
    entity: Entity,
    debug: String,
    display: String,
}

impl AnyFact {
    pub(crate) fn new(info: &'static TypeInfo, entity: Entity, value: Owned<'_>) -> Self {
        let mut rows = Rows::new(&info.shape);
        rows.push(entity, value);
        Self { info, rows, text: None }
    }

    pub(crate) fn cloned(info: &'static TypeInfo, entity: Entity, value: Borrowed<'_>) -> Self {
        let mut rows = Rows::new(&info.shape);
        let text = panics::catch(|| rows.push_clone(entity, value))
            .err()
            .map(|_| Box::new(Text { entity, debug: format!("{value:?}"), display: info.text_of(value) }));
        Self { info, rows, text }
    }

    /// The fact's value, which a fact made with [`new`](Self::new) always has.
    pub(crate) fn value(&self) -> Borrowed<'_> {
        self.rows.value(0)
    }

    /// The entity that the fact is on.
    pub fn entity(&self) -> Entity {
        self.text.as_ref().map_or_else(|| self.rows.head(0), |text| text.entity)
    }

    /// The name of its type, such as `Damage<Fire>`.
    pub fn name(&self) -> String {
        self.info.shown().name.to_string()
    }

    /// The value, if it is an `F`.
    pub fn get<F: Fact>(&self) -> Option<&F> {
        self.rows.iter().next()?.1.downcast()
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
        match &self.text {
            Some(text) => f.write_str(&text.debug),
            None => self.value().fmt(f),
        }
    }
}

impl fmt::Display for AnyFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.text.as_ref().map_or_else(|| self.info.text_of(self.value()), |text| text.display.clone());
        write!(f, "{} on {}", abridge(text, SHOWN), self.entity())
    }
}
