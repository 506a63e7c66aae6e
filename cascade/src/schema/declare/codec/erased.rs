//! Serde for values whose type is known only at run time.

use std::mem::MaybeUninit;

use serde::{Serialize, de::DeserializeOwned};

use super::{Misfit, Node, Reader, Writer};
use crate::{
    Entity, Mutation, Output,
    storage::{Borrowed, Owned, Rows},
};

pub(crate) type Outcome = Result<(), Misfit>;

/// What a value is read from.
pub enum Deserializer<'a, 'de> {
    /// The tree of a value, parsed from JSON or from the binary form.
    Tree(Reader<'a>),
    /// The binary form of save format 1.
    Postcard(&'a mut dyn erased_serde::Deserializer<'de>),
}

impl Deserializer<'_, '_> {
    pub(crate) fn read<T: DeserializeOwned>(self) -> Result<T, Misfit> {
        match self {
            Self::Tree(from) => T::deserialize(from),
            Self::Postcard(from) => erased_serde::deserialize(from).map_err(Misfit::new),
        }
    }
}

pub(crate) type WriteFn = for<'a> fn(Borrowed<'_>, Writer<'a>) -> Result<Node<'a>, Misfit>;
pub(crate) type ReadFn = fn(Deserializer<'_, '_>, &mut Rows<Entity>) -> Outcome;

/// A previous and a next value.
type Values<'a> = [Option<Borrowed<'a>>; 2];

/// How one type is saved.
#[derive(Clone, Copy)]
pub enum Codec {
    /// The type is saved by its own serde impls.
    Serde {
        /// Makes a value's tree.
        write: WriteFn,
        /// Reads a value, and adds it to the rows.
        read: ReadFn,
        /// How the type crosses to C and C#.
        #[cfg(feature = "ffi")]
        flat: &'static super::flat::Flat,
    },
    /// A `Mutation<S>` is saved as its two `S`, so that the migrations of `S` reach them.
    Mutation {
        /// Splits a mutation into its entity and its two values.
        split: fn(Borrowed<'_>) -> (Entity, Values<'_>),
        /// Builds a mutation from an entity and two values, and adds it to the rows.
        join: fn(Entity, Values<'_>, &mut Rows<Entity>),
    },
    /// An entity's waiting stacks are saved as the facts in them.
    Stacks,
}

impl Codec {
    pub(crate) const fn of<T: Serialize + DeserializeOwned + 'static>() -> Self {
        Self::Serde {
            write: |value, writer| typed::<T>(value).serialize(writer),
            read: |from, rows| from.read().map(|value: T| push(rows, value)),
            #[cfg(feature = "ffi")]
            flat: const { &super::flat::Flat::of::<T>() },
        }
    }

    pub(crate) const fn of_mutation<S: Output>() -> Self {
        Self::Mutation {
            split: |value| {
                let mutation = typed::<Mutation<S>>(value);
                (mutation.entity, mutation.values())
            },
            join: |entity, values, rows| {
                let [previous, next] = values.map(|value| value.map(Borrowed::duplicate::<S>));
                push(rows, Mutation { entity, previous, next });
            },
        }
    }
}

pub(super) fn typed<T: 'static>(value: Borrowed<'_>) -> &T {
    value.downcast().expect("a codec gets values of its type")
}

/// Adds `value` to the rows with a dummy entity, since they hold it only until it is popped.
pub(crate) fn push<T: 'static>(rows: &mut Rows<Entity>, value: T) {
    rows.push(Entity::GLOBAL, Owned::new(&mut MaybeUninit::uninit(), value, rows.shape()));
}
