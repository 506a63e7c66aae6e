//! Serde for values whose type is known only at run time.

use std::mem::MaybeUninit;

use postcard::de_flavors::Slice;
use serde::{Serialize, de::DeserializeOwned};

use super::layout::Followed;
use crate::{
    Entity, Mutation, Output,
    schema::Probe,
    storage::{Borrowed, Owned, Rows},
};

pub(crate) type Outcome = Result<(), erased_serde::Error>;

/// What a value is read from.
pub struct Deserializer<'a, 'de>(pub(crate) Form<'a, 'de>);

pub(crate) enum Form<'a, 'de> {
    /// Several times quicker, which is worth compiling a type's reader twice.
    Postcard(Followed<'a, &'a mut postcard::Deserializer<'de, Slice<'de>>>),
    Erased(&'a mut dyn erased_serde::Deserializer<'de>),
}

impl Deserializer<'_, '_> {
    pub(crate) fn read<T: DeserializeOwned>(self) -> Result<T, erased_serde::Error> {
        match self.0 {
            Form::Postcard(from) => T::deserialize(from).map_err(serde::de::Error::custom),
            Form::Erased(from) => erased_serde::deserialize(from),
        }
    }
}

/// A previous and a next value.
type Values<'a> = [Option<Borrowed<'a>>; 2];

/// How one type is saved.
#[derive(Clone, Copy)]
pub enum Codec {
    /// By its own impls.
    Serde {
        /// Gives the value to serde.
        view: fn(Borrowed<'_>) -> &dyn erased_serde::Serialize,
        /// Adds a value to the rows.
        read: fn(Deserializer<'_, '_>, &mut Rows<Entity>) -> Outcome,
    },
    /// A `Mutation<S>` is saved as its two `S`, so that the migrations of `S` reach them.
    Mutation {
        /// Takes one apart.
        split: fn(Borrowed<'_>) -> (Entity, Values<'_>),
        /// Adds one to the rows.
        join: fn(Entity, Values<'_>, &mut Rows<Entity>),
    },
}

impl<T: Serialize + DeserializeOwned + 'static> Probe<T> {
    /// Shadows the trait's constant.
    pub const CODEC: Option<Codec> = Some(Codec::of::<T>());
}

impl Codec {
    pub(crate) const fn of<T: Serialize + DeserializeOwned + 'static>() -> Self {
        Self::Serde {
            view: |value| typed::<T>(value),
            read: |from, rows| from.read().map(|value: T| push(rows, value)),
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

fn typed<T: 'static>(value: Borrowed<'_>) -> &T {
    value.downcast().expect("a codec gets values of its type")
}

/// The rows only hold the value until it is popped, so its head means nothing.
pub(crate) fn push<T: 'static>(rows: &mut Rows<Entity>, value: T) {
    rows.push(Entity::GLOBAL, Owned::new(&mut MaybeUninit::uninit(), value, rows.shape()));
}
