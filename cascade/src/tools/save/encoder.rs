//! Writes the game's values, and proves that each loads back the same.

use hashbrown::HashMap;

use super::{
    Catalog, Codec, SaveError,
    catalog::number_of,
    document::{Pairs, SavedMutation, SavedType, Types},
    encoded::Encoded,
    layout::Layout,
};
use crate::{
    Entity, Schema,
    base::{SHOWN, abridge},
    schema::{Kind, TypeInfo},
    storage::{Borrowed, Rows},
};

/// Gathers the [`Types`] of one save or one part of a recording.
pub(crate) struct Encoder<'a> {
    schema: &'a Schema,
    catalog: &'a Catalog,
    /// By place.
    types: Vec<Written>,
    /// By the type's number.
    places: HashMap<u32, u32>,
}

struct Written {
    name: String,
    info: &'static TypeInfo,
    layout: Layout,
    /// Holds a value that has been read back.
    scratch: Rows<Entity>,
}

impl<'a> Encoder<'a> {
    pub fn new(schema: &'a Schema, catalog: &'a Catalog) -> Self {
        Self { schema, catalog, types: Vec::new(), places: HashMap::new() }
    }

    /// Lists the type with this number, and gives its place.
    pub fn place(&mut self, number: u32) -> Result<u32, SaveError> {
        if let Some(&place) = self.places.get(&number) {
            return Ok(place);
        }
        let info = self.schema.types[number as usize].info;
        let name = info.stable_name().to_string();
        if let Some(other) = self.catalog.find(self.schema, &name)?.filter(|&found| found != number) {
            return Err(SaveError::same_name(info, self.schema.types[other as usize].info));
        }
        if self.catalog.discards(&name) || self.catalog.migration(&name, info.name.version).is_some() {
            return Err(SaveError::Retired { name, version: info.name.version });
        }
        self.output_place(info)?;
        self.types.push(Written { name, info, layout: Layout::default(), scratch: Rows::new(&info.shape) });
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
            Codec::Serde { view, read } => {
                let Written { layout, scratch, .. } = &mut self.types[place as usize];
                let encoded = V::encode(view(value)).map_err(unfit)?;
                let outcome = encoded.read(layout, &mut |from| read(from, scratch));
                outcome.map_err(|reason| unfit(format!("{} would not load: {reason}", brief(value))))?;
                let (_, copy) = scratch.pop().expect("a value has been read");
                if !is_copy(copy.borrow(), value) {
                    return Err(unfit(format!("{} would load as {}", brief(value), brief(copy.borrow()))));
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
        }
    }

    pub fn finish<V: Encoded>(self) -> Types {
        let saved = |Written { name, info, layout, .. }| {
            (name, SavedType { version: info.name.version, layout: V::NEEDS_LAYOUT.then_some(layout) })
        };
        Pairs(self.types.into_iter().map(saved).collect())
    }
}

/// A NaN in a `#[value(partial_eq)]` field is not even the same as itself. Then the text decides.
fn is_copy(copy: Borrowed<'_>, value: Borrowed<'_>) -> bool {
    copy.same(value) || (!value.same(value) && format!("{copy:?}") == format!("{value:?}"))
}

/// The start of a value, for a message.
fn brief(value: Borrowed<'_>) -> String {
    abridge(format!("{value:?}"), SHOWN)
}
