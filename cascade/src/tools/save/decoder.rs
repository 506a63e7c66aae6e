//! Reads the game's values, as they were saved or through a migration.

use std::hash::Hasher;

use bumpalo::Bump;
use hashbrown::HashMap;

use super::{
    Catalog, SaveError,
    catalog::{Migration, number_of},
    document::{Check, SavedMutation, SavedType, Types},
    encoded::Encoded,
    error::invalid,
    format_1, lossless,
    trial::Trial,
};
use crate::{
    Entity, Schema, ValueHasher,
    schema::{
        Codec, Kind, TypeInfo,
        codec::{self, Deserializer, Outcome, ReadFn, Reader, WriteFn, Writer},
    },
    storage::{Owned, Rows},
};

/// Matches the [`Types`] of one save, or one part of a recording, with the game's.
pub(crate) struct Decoder<'a> {
    pub(super) schema: &'a Schema,
    catalog: &'a Catalog,
    /// Indexed by a type's place in the file.
    types: Vec<Read<'a>>,
    places: HashMap<&'a str, u32>,
    /// Holds the trees of one value.
    arena: Bump,
}

struct Read<'a> {
    name: &'a str,
    saved: &'a SavedType,
    way: Way<'a>,
    /// The numbers of the types that the saved type becomes: none if it is dropped, and several if it is split.
    numbers: Vec<u32>,
    /// One buffer for each of `numbers`. It holds a value until the value is taken.
    scratch: Vec<Rows<Entity>>,
    /// `layout_sum` and `hasher` accumulate the values read so far, one for each kind of [`Check`].
    layout_sum: u64,
    hasher: ValueHasher,
}

#[derive(Clone, Copy)]
enum Way<'a> {
    Discarded,
    AsItIs(&'static TypeInfo, Option<Codec>),
    Migrated(&'a Migration),
    /// A `Mutation<S>`, with the place of `S`.
    Mutation(u32),
}

impl<'a> Decoder<'a> {
    pub fn new(schema: &'a Schema, catalog: &'a Catalog, types: &'a Types) -> Result<Self, SaveError> {
        let mut decoder = Self { schema, catalog, types: Vec::new(), places: HashMap::new(), arena: Bump::new() };
        for (place, (name, saved)) in (0..).zip(&types.0) {
            if decoder.places.insert(name, place).is_some() {
                return invalid!("`{name}` is in `types` twice");
            }
            let (numbers, scratch, hasher) = (Vec::new(), Vec::new(), ValueHasher::exact());
            decoder.types.push(Read { name, saved, way: Way::Discarded, numbers, scratch, layout_sum: 0, hasher });
        }
        // Resolve each output before its `Mutation<S>`, whose name is longer.
        let mut places = Vec::from_iter(0..decoder.types.len());
        places.sort_by_key(|&place| decoder.types[place].name.len());
        for place in places {
            let (way, numbers) = decoder.resolve(decoder.types[place].name, decoder.types[place].saved.version)?;
            let scratch = numbers.iter().map(|&number| Rows::new(&schema.types[number as usize].info.shape)).collect();
            let read = &mut decoder.types[place];
            (read.way, read.numbers, read.scratch) = (way, numbers, scratch);
        }
        Ok(decoder)
    }

    fn resolve(&self, name: &str, version: u32) -> Result<(Way<'a>, Vec<u32>), SaveError> {
        let Self { schema, catalog, .. } = *self;
        let output = name.strip_prefix("Mutation<").and_then(|rest| self.places.get(rest.strip_suffix('>')?));
        if let Some(&output) = output {
            // Such a mutation could itself be in a stack, and so on to any depth.
            if let Way::AsItIs(_, Some(Codec::Stacks)) = self.types[output as usize].way {
                return invalid!("`{name}` is in `types`, but waiting stacks have no mutations");
            }
            // If no rule reacts to the output any more, its mutations are dropped.
            let facts = self.types[output as usize].scratch.iter().filter_map(|rows| {
                schema.facts().iter().position(|fact| is_mutation_of(fact.info, rows)).map(|fact| fact as u32)
            });
            Ok((Way::Mutation(output), facts.collect()))
        } else if let Some(migration) = catalog.migration(name, version) {
            let number =
                |info: &&TypeInfo| number_of(schema, info).ok_or_else(|| SaveError::NotInSchema(info.name.to_string()));
            Ok((Way::Migrated(migration), migration.into.iter().map(number).collect::<Result<_, _>>()?))
        } else if catalog.discards(name) {
            Ok((Way::Discarded, Vec::new()))
        } else {
            let unknown = || SaveError::UnknownType { name: name.to_owned(), version };
            let number = catalog.find(schema, name)?.ok_or_else(unknown)?;
            let info = schema.types[number as usize].info;
            Ok((Way::AsItIs(info, catalog.codec(info)), vec![number]))
        }
    }

    pub(super) fn place(&self, name: &str) -> Result<u32, SaveError> {
        self.places.get(name).map_or_else(|| invalid!("`{name}` is not in `types`"), |&place| Ok(place))
    }

    /// The numbers of the types that the saved type at `place` becomes.
    pub fn numbers(&self, place: u32) -> Result<&[u32], SaveError> {
        self.types
            .get(place as usize)
            .map_or_else(|| invalid!("there is no type {place}"), |read| Ok(&read.numbers[..]))
    }

    /// Decodes a value of the type at `place`. Gives each of its [`numbers`](Self::numbers) with the
    /// value for it, which a split may leave out. `entity` is for the error.
    pub fn decode(
        &mut self,
        place: u32,
        entity: Entity,
        value: &impl Encoded,
    ) -> Result<impl Iterator<Item = (u32, Option<Owned<'_>>)>, SaveError> {
        self.numbers(place)?;
        self.read(place, entity, value)?;
        let Read { numbers, scratch, .. } = &mut self.types[place as usize];
        Ok(numbers.iter().zip(scratch).map(|(&number, rows)| (number, rows.pop().map(|(_, value)| value))))
    }

    /// Reads a value, and leaves it in its type's scratch rows.
    fn read<V: Encoded>(&mut self, place: u32, entity: Entity, value: &V) -> Result<(), SaveError> {
        self.arena.reset();
        let (read, arena) = (&mut self.types[place as usize], &self.arena);
        let outcome = match read.way {
            Way::Discarded => Ok(()),
            Way::AsItIs(info, _) if read.saved.version != info.name.version => {
                let (name, saved, current) = (read.name.to_owned(), read.saved.version, info.name.version);
                return Err(SaveError::OtherVersion { name, saved, current });
            }
            Way::AsItIs(_, Some(Codec::Stacks)) => {
                let waiting = self.decode_stacks(entity, value)?;
                codec::push(&mut self.types[place as usize].scratch[0], waiting);
                Ok(())
            }
            Way::AsItIs(info, codec) => match codec {
                Some(Codec::Serde { write, read: read_into, .. }) => read.as_it_is(value, arena, write, read_into),
                _ => return Err(SaveError::NotSerializable(info.name.to_string())),
            },
            Way::Migrated(migration) => read.migrated(value, arena, migration),
            Way::Mutation(output) => match value.parse() {
                Ok(mutation) => return self.read_mutation::<V>(place, output, entity, &mutation),
                Err(reason) => Err(reason),
            },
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
        let (subject, previous, next) = match mutation {
            SavedMutation::Created(subject, next) => (subject, None, Some(next)),
            SavedMutation::Changed(subject, previous, next) => (subject, Some(previous), Some(next)),
            SavedMutation::Removed(subject, previous) => (subject, Some(previous), None),
        };
        // Read the values even if the mutation is dropped, since they count in their type's check.
        previous.map_or(Ok(()), |value| self.read(output, entity, value))?;
        let previous_rows = Vec::from_iter(self.types[output as usize].scratch.iter().map(Rows::len));
        next.map_or(Ok(()), |value| self.read(output, entity, value))?;

        let [ours, outputs] = self.types.get_disjoint_mut([place as usize, output as usize]).expect("two types");
        let is_split = outputs.numbers.len() > 1;
        for (parts, next_row) in outputs.scratch.iter_mut().zip(previous_rows) {
            let values =
                [(next_row > 0).then(|| parts.value(0)), (parts.len() > next_row).then(|| parts.value(next_row))];
            let has_changed = match values {
                [Some(previous), Some(next)] => !is_split || !previous.same(next),
                [previous, next] => previous.or(next).is_some(),
            };
            for (&number, rows) in ours.numbers.iter().zip(&mut ours.scratch) {
                let info = self.schema.types[number as usize].info;
                if let Some(Codec::Mutation { join, .. }) = info.codec
                    && has_changed
                    && is_mutation_of(info, parts)
                {
                    join(*subject, values, rows);
                }
            }
            parts.clear();
        }
        Ok(())
    }

    /// Runs the types' checks, once every value has been decoded. Tells whether all the values are known to hash as
    /// they did when they were recorded.
    pub fn finish(self) -> Result<bool, SaveError> {
        for read in self.types.iter().filter(|read| !read.numbers.is_empty()) {
            if let Check::Layout(layout) = &read.saved.check {
                layout.check(read.layout_sum).map_err(|reason| read.mismatch(reason))?;
            }
        }
        Ok(self.types.iter().all(|read| {
            matches!(read.way, Way::AsItIs(..) | Way::Mutation(_))
                && matches!(read.saved.check, Check::Hash(hash) if hash == read.hasher.finish())
        }))
    }
}

fn is_mutation_of(fact: &TypeInfo, outputs: &Rows<Entity>) -> bool {
    matches!(fact.kind, Kind::Reaction(output, _) if output.shape.id() == outputs.shape().id())
}

/// Adds a value to `rows`, and checks that it has loaded as what it was.
pub(super) fn read_losslessly<V: Encoded>(
    value: &V,
    arena: &Bump,
    (write, read): (WriteFn, ReadFn),
    rows: &mut Rows<Entity>,
) -> Result<(), String> {
    let (tree, shape) = (&value.tree(arena)?, rows.shape());
    let read_and_drop = |from: Reader<'_>| read(Deserializer::Tree(from), &mut Rows::new(shape));
    let trial = Trial { tree, is_text: V::IS_TEXT, read: &read_and_drop };
    let mut load = || -> Outcome {
        read(Deserializer::Tree(Reader::new(tree, V::IS_TEXT, None)), rows)?;
        lossless::check_loaded(trial, &write(rows.value(rows.len() - 1), Writer { arena, is_text: V::IS_TEXT })?)
    };
    load().map_err(|misfit| trial.explain(&misfit))
}

impl Read<'_> {
    fn as_it_is<V: Encoded>(&mut self, value: &V, arena: &Bump, write: WriteFn, read: ReadFn) -> Result<(), String> {
        let rows = &mut self.scratch[0];
        if let Check::Layout(layout) = &self.saved.check {
            let items = layout.follow(value.bytes(), &mut self.layout_sum, &mut |from| read(from, rows))?;
            let loaded = write(rows.value(rows.len() - 1), Writer { arena, is_text: false });
            return format_1::check_items(items, &loaded.map_err(|misfit| misfit.to_string())?);
        }
        read_losslessly(value, arena, (write, read), rows)?;
        if let Check::Hash(_) = self.saved.check {
            rows.value(rows.len() - 1).hash(&mut self.hasher);
        }
        Ok(())
    }

    fn migrated<V: Encoded>(&mut self, value: &V, arena: &Bump, migration: &Migration) -> Result<(), String> {
        let mut convert = |from: Deserializer<'_, '_>| (migration.convert)(from, &mut self.scratch);
        if let Check::Layout(layout) = &self.saved.check {
            return layout.follow(value.bytes(), &mut self.layout_sum, &mut convert).map(drop);
        }
        let trial = Trial { tree: &value.tree(arena)?, is_text: V::IS_TEXT, read: &migration.read };
        lossless::check_read(trial)
            .and_then(|()| convert(Deserializer::Tree(Reader::new(trial.tree, V::IS_TEXT, None))))
            .map_err(|misfit| trial.explain(&misfit))
    }

    fn mismatch(&self, reason: String) -> SaveError {
        SaveError::Mismatch { name: self.name.to_owned(), version: self.saved.version, reason }
    }
}
