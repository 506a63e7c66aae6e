//! Which type a saved name stands for, and how to read it.
//!
//! Here a type's *number* is its position among all of the schema's types: facts, then outputs.

use std::{any::TypeId, sync::OnceLock};

use hashbrown::{HashMap, HashSet};
use serde::{Serialize, de::DeserializeOwned};

use super::SaveError;
use crate::{
    Bundle, Commit, Entity, Output, Schema, State,
    engine::Violation,
    schema::{
        Access, Codec, Data, TypeInfo, Waiting,
        codec::{self, Deserializer, Outcome, Reader},
    },
    storage::Rows,
};

/// What the builder was told about saves.
#[derive(Default)]
pub(crate) struct Catalog {
    /// The codecs of the types whose serde impls the macros could not see.
    codecs: HashMap<TypeId, Codec>,
    migrations: HashMap<(String, u32), Migration>,
    discarded: HashSet<String>,
    /// `fills` and `mends` are in the order in which they run.
    pub(super) fills: Vec<Fill>,
    pub(super) mends: Vec<Mend>,
    pub(super) schema_is_checked: OnceLock<()>,
    /// The numbers of the types with each stable name. Built on first use, since a game may never save.
    numbers: OnceLock<HashMap<String, Vec<u32>>>,
}

type Convert = dyn Fn(Deserializer<'_, '_>, &mut [Rows<Entity>]) -> Outcome + Send + Sync;

pub(super) struct Migration {
    pub into: Vec<&'static TypeInfo>,
    /// Reads an old value and drops it.
    pub read: fn(Reader<'_>) -> Outcome,
    /// Reads an old value, and adds what it becomes to the rows of each type in `into`.
    pub convert: Box<Convert>,
}

impl Migration {
    fn new<Old: DeserializeOwned>(
        into: Vec<&'static TypeInfo>,
        convert: impl Fn(Old, &mut [Rows<Entity>]) + Send + Sync + 'static,
    ) -> Self {
        Self {
            into,
            read: |from| Old::deserialize(from).map(drop),
            convert: Box::new(move |from, rows| from.read().map(|old| convert(old, rows))),
        }
    }
}

type Make = dyn Fn(Entity, State<'_>, &mut Rows<Entity>) + Send + Sync;

pub(super) struct Fill {
    pub info: &'static TypeInfo,
    /// Adds the entity's value to the rows.
    pub make: Box<Make>,
}

type Decide = dyn Fn(&Violation, State<'_>, &mut Rows<Entity>) -> Commit<()> + Send + Sync;

pub(super) struct Mend {
    pub info: &'static TypeInfo,
    /// Decides the mend. If that sets a value, the value is added to the rows.
    pub decide: Box<Decide>,
}

impl Catalog {
    pub fn add<T: Serialize + DeserializeOwned + 'static>(&mut self) {
        self.codecs.insert(TypeId::of::<T>(), Codec::of::<T>());
    }

    pub fn migrate<Old: DeserializeOwned, New: Data>(
        &mut self,
        name: &str,
        version: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) {
        let migration = Migration::new(vec![New::INFO], move |old, rows| codec::push(&mut rows[0], convert(old)));
        self.migrations.insert((name.to_owned(), version), migration);
    }

    pub fn split<Old: DeserializeOwned, New: Bundle>(
        &mut self,
        name: &str,
        version: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) {
        let mut into = Vec::new();
        New::ACCESS.for_each(&mut |access| {
            if let Access::Type(_, info) = *access {
                into.push(info);
            }
        });
        let migration = Migration::new(into, move |old, all_rows| {
            convert(old).unpack(&mut |info, value| {
                let rows = all_rows.iter_mut().find(|rows| rows.shape().id() == info.shape.id());
                rows.expect("each output of the bundle has rows").push(Entity::GLOBAL, value);
            });
        });
        self.migrations.insert((name.to_owned(), version), migration);
    }

    pub fn fill<S: Output>(&mut self, make: impl Fn(Entity, State<'_>) -> S + Send + Sync + 'static) {
        self.fills.retain(|fill| fill.info.shape.id() != S::INFO.shape.id());
        let make: Box<Make> = Box::new(move |entity, state, rows| codec::push(rows, make(entity, state)));
        self.fills.push(Fill { info: S::INFO, make });
    }

    pub fn mend<S: Output>(&mut self, decide: impl Fn(&Violation, State<'_>) -> Commit<S> + Send + Sync + 'static) {
        let decide: Box<Decide> = Box::new(move |violation, state, rows| match decide(violation, state) {
            Commit::Keep => Commit::Keep,
            Commit::Set(value) => {
                codec::push(rows, value);
                Commit::Set(())
            }
            Commit::Remove => Commit::Remove,
        });
        self.mends.push(Mend { info: S::INFO, decide });
    }

    pub(super) fn can_fill(&self, output: &TypeInfo) -> bool {
        self.fills.iter().any(|fill| fill.info.shape.id() == output.shape.id())
    }

    pub fn discard(&mut self, name: &str) {
        self.discarded.insert(name.to_owned());
    }

    pub(super) fn codec(&self, info: &TypeInfo) -> Option<Codec> {
        if info.shape.id() == TypeId::of::<Waiting>() {
            return Some(Codec::Stacks);
        }
        info.codec.or_else(|| self.codecs.get(&info.shape.id()).copied())
    }

    pub(super) fn migration(&self, name: &str, version: u32) -> Option<&Migration> {
        self.migrations.get(&(name.to_owned(), version))
    }

    pub(super) fn discards(&self, name: &str) -> bool {
        self.discarded.contains(name)
    }

    /// The stable name of a type, if loading would find the type by it.
    pub(super) fn name_to_save(&self, schema: &Schema, number: u32) -> Result<String, SaveError> {
        let info = schema.types[number as usize].info;
        let name = info.stable_name().to_string();
        if let Some(other) = self.find(schema, &name)?.filter(|&found| found != number) {
            return Err(SaveError::same_name(info, schema.types[other as usize].info));
        }
        if self.discards(&name) || self.migration(&name, info.name.version).is_some() {
            return Err(SaveError::Retired { name, version: info.name.version });
        }
        Ok(name)
    }

    /// The one fact that has serde and this name, and how to read it.
    #[cfg(feature = "remote")]
    pub fn find_fact(&self, schema: &Schema, name: &str) -> Option<(&'static TypeInfo, codec::ReadFn)> {
        let info = schema.facts().get(self.find(schema, name).ok()?? as usize)?.info;
        let Codec::Serde { read, .. } = self.codec(info)? else { return None };
        Some((info, read))
    }

    /// The number of the type that has this name now. A type that can be saved is preferred to one that cannot, so a
    /// feature's private fact does not take a name away from the game.
    pub(super) fn find(&self, schema: &Schema, name: &str) -> Result<Option<u32>, SaveError> {
        let info = |number: u32| schema.types[number as usize].info;
        let numbers = self.numbers.get_or_init(|| {
            let mut numbers = HashMap::<_, Vec<_>>::new();
            for number in 0..(schema.fact_count + schema.output_count) as u32 {
                numbers.entry(info(number).stable_name().to_string()).or_default().push(number);
            }
            numbers
        });
        let Some(namesakes) = numbers.get(name) else { return Ok(None) };
        let saveable = Vec::from_iter(namesakes.iter().copied().filter(|&number| self.codec(info(number)).is_some()));
        match *if saveable.is_empty() { namesakes } else { &saveable }.as_slice() {
            [first, second, ..] => Err(SaveError::same_name(info(first), info(second))),
            ref only => Ok(only.first().copied()),
        }
    }
}

/// The number of a fact or output, if the schema knows it.
pub(super) fn number_of(schema: &Schema, info: &TypeInfo) -> Option<u32> {
    let number = schema.number_of(info)? + info.output().map_or(0, |_| schema.fact_count);
    (schema.types.get(number)?.info.shape.id() == info.shape.id()).then_some(number as u32)
}
