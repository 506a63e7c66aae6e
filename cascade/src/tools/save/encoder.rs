//! Writes the game's values, and proves that each loads back the same.

use std::hash::Hasher;

use bumpalo::Bump;
use hashbrown::HashMap;

use super::{
    Catalog, SaveError,
    catalog::number_of,
    document::{Check, Pairs, SavedMutation, SavedType, Types},
    encoded::Encoded,
    saveable::is_unsaved,
};
use crate::{
    Entity, Schema, ValueHasher,
    base::{SHOWN, abridge},
    schema::{
        Codec, Kind, TypeInfo,
        codec::{Deserializer, Reader, Writer},
    },
    storage::{Borrowed, Rows},
};

/// What values are written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Save,
    /// A recording also holds the `unsaved` outputs, and a hash for each type.
    Recording,
}

impl Purpose {
    pub(super) fn keeps(self, info: &TypeInfo) -> bool {
        self == Self::Recording || !is_unsaved(info)
    }
}

/// Gathers the [`Types`] of one save or one part of a recording.
pub(crate) struct Encoder<'a> {
    pub(super) schema: &'a Schema,
    catalog: &'a Catalog,
    pub(super) purpose: Purpose,
    /// Indexed by a type's place in the file.
    types: Vec<Written>,
    /// Maps a type's number to its place.
    places: HashMap<u32, u32>,
    /// Holds the trees of one value.
    arena: Bump,
}

struct Written {
    name: String,
    info: &'static TypeInfo,
    hasher: ValueHasher,
    /// Holds a value that has been read back.
    scratch: Rows<Entity>,
}

impl<'a> Encoder<'a> {
    pub fn new(schema: &'a Schema, catalog: &'a Catalog, purpose: Purpose) -> Self {
        Self { schema, catalog, purpose, types: Vec::new(), places: HashMap::new(), arena: Bump::new() }
    }

    /// Lists the type with this number, and gives its place.
    pub fn place(&mut self, number: u32) -> Result<u32, SaveError> {
        if let Some(&place) = self.places.get(&number) {
            return Ok(place);
        }
        let info = self.schema.types[number as usize].info;
        let name = self.catalog.name_to_save(self.schema, number)?;
        self.output_place(info)?;
        self.types.push(Written { name, info, hasher: ValueHasher::exact(), scratch: Rows::new(&info.shape) });
        Ok(*self.places.entry(number).or_insert(self.types.len() as u32 - 1))
    }

    /// For `Mutation<S>`, the place of `S`.
    fn output_place(&mut self, info: &TypeInfo) -> Result<Option<u32>, SaveError> {
        let Kind::Reaction(output, _) = info.kind else { return Ok(None) };
        self.place(number_of(self.schema, output).expect("a reaction's output is linked")).map(Some)
    }

    pub(super) fn name(&self, place: u32) -> String {
        self.types[place as usize].name.clone()
    }

    /// Encodes a value of the type at `place`. `entity` is for the error.
    pub fn encode<V: Encoded>(&mut self, place: u32, entity: Entity, value: Borrowed<'_>) -> Result<V, SaveError> {
        let info = self.types[place as usize].info;
        let unfit = |reason| SaveError::Unfit { name: info.name.to_string(), entity, reason };
        match self.catalog.codec(info).ok_or_else(|| SaveError::NotSerializable(info.name.to_string()))? {
            Codec::Serde { write, read, .. } => {
                let Written { hasher, scratch, .. } = &mut self.types[place as usize];
                self.arena.reset();
                let tree = write(value, Writer { arena: &self.arena, is_text: V::IS_TEXT })
                    .map_err(|misfit| unfit(misfit.to_string()))?;
                let encoded = V::from_tree(&tree).map_err(unfit)?;
                let outcome = encoded.reread(&tree, &self.arena).and_then(|tree| {
                    read(Deserializer::Tree(Reader::new(tree, V::IS_TEXT, None)), scratch).map_err(|it| it.to_string())
                });
                outcome.map_err(|reason| unfit(format!("{} would not load: {reason}", brief(value))))?;
                let (_, copy) = scratch.pop().expect("a value has been read");
                if !is_copy(copy.borrow(), value) {
                    return Err(unfit(format!("{} would load as {}", brief(value), brief(copy.borrow()))));
                }
                if self.purpose == Purpose::Recording {
                    value.hash(hasher);
                }
                Ok(encoded)
            }
            Codec::Mutation { split, .. } => {
                let output = self.output_place(info)?.expect("a mutation is a reaction");
                let (subject, values) = split(value);
                let [previous, next] = values.map(|value| value.map(|value| self.encode::<V>(output, entity, value)));
                let mutation = match (previous, next) {
                    (None, Some(next)) => SavedMutation::Created(subject, next?),
                    (Some(previous), Some(next)) => SavedMutation::Changed(subject, previous?, next?),
                    (Some(previous), None) => SavedMutation::Removed(subject, previous?),
                    (None, None) => return Err(unfit("it has neither a previous nor a next value".to_owned())),
                };
                V::encode(&mutation).map_err(unfit)
            }
            Codec::Stacks => {
                let waiting = value.downcast().expect("a codec gets values of its type");
                V::encode(&self.encode_stacks::<V>(waiting)?).map_err(unfit)
            }
        }
    }

    pub fn finish(self) -> Types {
        let saved = |Written { name, info, hasher, .. }| {
            let check = if self.purpose == Purpose::Recording { Check::Hash(hasher.finish()) } else { Check::None };
            (name, SavedType { version: info.name.version, check })
        };
        Pairs(self.types.into_iter().map(saved).collect())
    }
}

/// Whether `copy` equals `value`. A NaN in a `#[value(partial_eq)]` field does not even equal itself, so in that case
/// the `Debug` texts are compared.
fn is_copy(copy: Borrowed<'_>, value: Borrowed<'_>) -> bool {
    copy.same(value) || (!value.same(value) && format!("{copy:?}") == format!("{value:?}"))
}

/// The start of a value, for a message.
fn brief(value: Borrowed<'_>) -> String {
    abridge(format!("{value:?}"), SHOWN)
}
