//! Reads the game's values, as they were saved or through a migration.

use hashbrown::HashMap;

use super::{
    Catalog, Codec, SaveError,
    catalog::{Migration, number_of},
    document::{SavedMutation, SavedType, Types},
    encoded::Encoded,
    error::invalid,
    layout::Layout,
};
use crate::{
    Entity, Schema,
    schema::{Kind, TypeInfo},
    storage::{Owned, Rows},
};

/// Matches the [`Types`] of one save, or one part of a recording, with the game's.
pub(crate) struct Decoder<'a> {
    schema: &'a Schema,
    catalog: &'a Catalog,
    /// By place.
    types: Vec<Read<'a>>,
    places: HashMap<&'a str, u32>,
}

struct Read<'a> {
    name: &'a str,
    saved: &'a SavedType,
    way: Way<'a>,
    /// The type that it becomes, unless it is dropped.
    target: Option<Target>,
    layout: Layout,
}

#[derive(Clone, Copy)]
enum Way<'a> {
    Discarded,
    AsItIs,
    Migrated(&'a Migration),
    /// A `Mutation<S>`, with the place of `S`.
    Mutation(u32),
}

struct Target {
    number: u32,
    info: &'static TypeInfo,
    /// Holds a value until it is taken.
    scratch: Rows<Entity>,
}

impl<'a> Decoder<'a> {
    pub fn new(schema: &'a Schema, catalog: &'a Catalog, types: &'a Types) -> Result<Self, SaveError> {
        let mut decoder = Self { schema, catalog, types: Vec::new(), places: HashMap::new() };
        for (place, (name, saved)) in (0..).zip(&types.0) {
            if decoder.places.insert(name, place).is_some() {
                return invalid!("`{name}` is in `types` twice");
            }
            decoder.types.push(Read { name, saved, way: Way::Discarded, target: None, layout: Layout::default() });
        }
        // A mutation follows its output, whose name is shorter.
        let mut places = Vec::from_iter(0..decoder.types.len());
        places.sort_by_key(|&place| decoder.types[place].name.len());
        for place in places {
            let (way, number) = decoder.resolve(decoder.types[place].name, decoder.types[place].saved.version)?;
            decoder.types[place].way = way;
            decoder.types[place].target = number.map(|number| {
                let info = schema.types[number as usize].info;
                Target { number, info, scratch: Rows::new(&info.shape) }
            });
        }
        Ok(decoder)
    }

    fn resolve(&self, name: &str, version: u32) -> Result<(Way<'a>, Option<u32>), SaveError> {
        let Self { schema, catalog, .. } = *self;
        let unknown = |name: String| SaveError::UnknownType { name, version };
        let output = name.strip_prefix("Mutation<").and_then(|rest| self.places.get(rest.strip_suffix('>')?));
        if let Some(&output) = output {
            // If no rule reacts to the output any more, its mutations are dropped.
            let target = self.types[output as usize].target.as_ref().map(|target| target.info.shape.id());
            let reacts = |info: &TypeInfo| matches!(info.kind, Kind::Reaction(to, _) if Some(to.shape.id()) == target);
            let fact = schema.facts().iter().position(|fact| reacts(fact.info));
            Ok((Way::Mutation(output), fact.map(|fact| fact as u32)))
        } else if let Some(migration) = catalog.migration(name, version) {
            let number = number_of(schema, migration.into)
                .ok_or_else(|| SaveError::NotInSchema(migration.into.name.to_string()))?;
            Ok((Way::Migrated(migration), Some(number)))
        } else if catalog.discards(name) {
            Ok((Way::Discarded, None))
        } else {
            Ok((Way::AsItIs, Some(catalog.find(schema, name)?.ok_or_else(|| unknown(name.to_owned()))?)))
        }
    }

    pub(super) fn place(&self, name: &str) -> Result<u32, SaveError> {
        self.places.get(name).map_or_else(|| invalid!("`{name}` is not in `types`"), |&place| Ok(place))
    }

    /// The number of the type that the one at `place` becomes, unless it is dropped.
    pub fn number(&self, place: u32) -> Result<Option<u32>, SaveError> {
        let Some(read) = self.types.get(place as usize) else { return invalid!("there is no type {place}") };
        Ok(read.target.as_ref().map(|target| target.number))
    }

    /// Decodes a value of the type at `place`, unless it is dropped. `entity` is for the error.
    pub fn decode(&mut self, place: u32, entity: Entity, value: &impl Encoded) -> Result<Option<Owned<'_>>, SaveError> {
        self.read(place, entity, value)?;
        Ok(self.scratch(place).and_then(Rows::pop).map(|(_, value)| value))
    }

    fn scratch(&mut self, place: u32) -> Option<&mut Rows<Entity>> {
        self.types[place as usize].target.as_mut().map(|target| &mut target.scratch)
    }

    /// Leaves the value in its type's scratch rows.
    fn read<V: Encoded>(&mut self, place: u32, entity: Entity, value: &V) -> Result<(), SaveError> {
        let Read { name, saved, way, target, layout } = &mut self.types[place as usize];
        let outcome = match (*way, target) {
            (Way::Mutation(output), _) => match value.parse() {
                Ok(mutation) => return self.read_mutation::<V>(place, output, entity, &mutation),
                Err(reason) => Err(reason),
            },
            (Way::Migrated(migration), Some(Target { scratch, .. })) => {
                value.read(layout, &mut |from| (migration.read)(from, scratch))
            }
            (Way::AsItIs, Some(Target { info, scratch, .. })) => {
                if saved.version != info.name.version {
                    let (name, saved, current) = ((*name).to_owned(), saved.version, info.name.version);
                    return Err(SaveError::OtherVersion { name, saved, current });
                }
                let Some(Codec::Serde { read, .. }) = self.catalog.codec(info) else {
                    return Err(SaveError::NotSerializable(info.name.to_string()));
                };
                value.read(layout, &mut |from| read(from, scratch))
            }
            (Way::Discarded, _) | (_, None) => Ok(()),
        };
        outcome.map_err(|reason| self.types[place as usize].mismatch(format!("on {entity}, {reason}")))
    }

    fn read_mutation<V: Encoded>(
        &mut self,
        place: u32,
        output: u32,
        entity: Entity,
        mutation: &SavedMutation<V>,
    ) -> Result<(), SaveError> {
        let (subject, values) = match mutation {
            SavedMutation::Created(subject, next) => (subject, [None, Some(next)]),
            SavedMutation::Changed(subject, previous, next) => (subject, [Some(previous), Some(next)]),
            SavedMutation::Removed(subject, previous) => (subject, [Some(previous), None]),
        };
        // Even if they are dropped, as they count in their type's layout.
        values.into_iter().flatten().try_for_each(|value| self.read(output, entity, value))?;
        let [ours, outputs] = self.types.get_disjoint_mut([place as usize, output as usize]).expect("two types");
        let Some(Target { scratch: parts, .. }) = &mut outputs.target else { return Ok(()) };
        if let Some(Target { info: TypeInfo { codec: Some(Codec::Mutation { join, .. }), .. }, scratch, .. }) =
            &mut ours.target
        {
            let [previous, next] = values;
            join(*subject, [previous.map(|_| parts.value(0)), next.map(|_| parts.value(parts.len() - 1))], scratch);
        }
        parts.clear();
        Ok(())
    }

    /// Checks the layouts, once every value has been decoded. Tells whether all came as they were.
    pub fn finish(self) -> Result<bool, SaveError> {
        for read in self.types.iter().filter(|read| read.target.is_some()) {
            if read.saved.layout.as_ref().is_some_and(|saved| *saved != read.layout) {
                return Err(read.mismatch("a name or a type inside it has changed".to_owned()));
            }
        }
        Ok(self.types.iter().all(|read| matches!(read.way, Way::AsItIs | Way::Mutation(_))))
    }
}

impl Read<'_> {
    /// Other fields are the better reason, where both lists are known.
    fn mismatch(&self, reason: String) -> SaveError {
        let (saved, now) = (self.saved.layout.as_ref().map_or(&[][..], |layout| &layout.fields), &self.layout.fields);
        let reason = if saved.is_empty() || now.is_empty() || saved == now {
            reason
        } else {
            format!("its fields were `{}`, and are `{}`", saved.join(", "), now.join(", "))
        };
        SaveError::Mismatch { name: self.name.to_owned(), version: self.saved.version, reason }
    }
}
