//! Clones of values of many types, in a stack for each type.

use hashbrown::HashMap;

use crate::{
    Entity,
    storage::{Borrowed, Owned, Rows},
};

/// Keyed by the type's number, so the cost depends on the types that were pushed, not on the size of the schema.
#[derive(Default)]
pub(crate) struct Stacks(HashMap<u32, Rows<Entity>>);

impl Stacks {
    /// The value in a row that has been pushed.
    pub fn get(&self, number: u32, row: usize) -> Borrowed<'_> {
        self.0[&number].value(row)
    }

    /// Returns the clone's row.
    pub fn push(&mut self, number: u32, entity: Entity, value: Borrowed<'_>) -> usize {
        let rows = self.0.entry(number).or_insert_with(|| Rows::new(value.shape()));
        rows.push_clone(entity, value);
        rows.len() - 1
    }

    pub fn push_owned(&mut self, number: u32, entity: Entity, value: Owned<'_>) {
        self.0.entry(number).or_insert_with(|| Rows::new(value.borrow().shape())).push(entity, value);
    }

    /// Clones the given `(type number, row)` values into new stacks, which [`pop`](Self::pop) them in the given order.
    pub fn clones(&self, rows: impl DoubleEndedIterator<Item = (u32, usize)>) -> Self {
        let mut clones = Self::default();
        rows.rev().for_each(|(number, row)| _ = clones.push(number, Entity::GLOBAL, self.get(number, row)));
        clones
    }

    /// Moves `rows` on top of a stack.
    #[inline]
    pub fn take_from(&mut self, number: u32, rows: &mut Rows<Entity>) {
        if !rows.is_empty() {
            self.like(number, rows).append(rows);
        }
    }

    /// A clone of `value`, on its way to another container.
    pub fn duplicate(&mut self, number: u32, value: Borrowed<'_>) -> Owned<'_> {
        self.push(number, Entity::GLOBAL, value);
        self.pop(number).1
    }

    /// Moves each of `other`'s stacks on top of ours.
    #[cfg(feature = "serde")]
    pub fn append(&mut self, other: &mut Self) {
        other.0.iter_mut().for_each(|(&number, rows)| self.take_from(number, rows));
    }

    /// The stack for `number`. If there is none, it is created with the shape of `other`.
    pub fn like(&mut self, number: u32, other: &Rows<Entity>) -> &mut Rows<Entity> {
        self.0.entry(number).or_insert_with(|| Rows::new(other.shape()))
    }

    /// A stack that has been pushed to.
    pub fn rows(&mut self, number: u32) -> &mut Rows<Entity> {
        self.0.get_mut(&number).expect("the stack has been pushed to")
    }

    pub fn pop(&mut self, number: u32) -> (Entity, Owned<'_>) {
        self.rows(number).pop().expect("the stack has been pushed to")
    }

    /// The entity of a row that has been pushed.
    pub fn head(&self, number: u32, row: usize) -> Entity {
        self.0[&number].head(row)
    }

    /// A stack, if it has been pushed to.
    #[cfg(feature = "remote")]
    pub fn find(&self, number: u32) -> Option<&Rows<Entity>> {
        self.0.get(&number)
    }

    pub fn shrink(&mut self) {
        self.0.values_mut().for_each(Rows::shrink);
    }

    pub fn clear(&mut self) {
        self.0.values_mut().for_each(Rows::clear);
    }
}
