//! One tick's events as values, for a recording.

use bumpalo::Bump;
use serde::{Deserialize, Serialize};

use super::{Binary, Encoded, Game, SaveError, decoder::read_losslessly};
use crate::{
    Entity, Schema,
    schema::{Codec, TypeInfo, codec::Writer},
    storage::Rows,
    world::Published,
};

/// The events whose types have serde. It is part of the format of recordings.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedEvents(Vec<OfOneType>);

#[derive(Serialize, Deserialize)]
struct OfOneType {
    name: String,
    /// Present if the schema had another event of this name.
    path: Option<String>,
    /// The events, oldest first.
    values: Vec<(Entity, Binary)>,
}

impl SavedEvents {
    pub fn new(schema: &Schema, published: &Published) -> Result<Self, SaveError> {
        let (mut types, mut arena) = (Vec::new(), Bump::new());
        for event in published.announced.iter() {
            let (info, events) = (schema.events()[event as usize].info, &published.events[event as usize]);
            let Some(Codec::Serde { write, .. }) = info.codec else { continue };
            let values = events.order.iter().map(|&row| {
                arena.reset();
                let entity = events.rows.head(row as usize).entity;
                let tree = write(events.rows.value(row as usize), Writer { arena: &arena, is_text: false });
                match tree.map_err(|misfit| misfit.to_string()).and_then(|tree| Binary::from_tree(&tree)) {
                    Ok(value) => Ok((entity, value)),
                    Err(reason) => Err(SaveError::Unfit { name: info.name.to_string(), entity, reason }),
                }
            });
            let (values, name) = (values.collect::<Result<_, _>>()?, info.stable_name().to_string());
            let path = named(schema, &name).nth(1).map(|_| info.site().path().to_owned());
            types.push(OfOneType { name, path, values });
        }
        Ok(Self(types))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The events, grouped by their type's number. Events of a type that the game lacks or discards are left out.
    pub fn decode(&self, game: Game<'_>) -> Result<Vec<(u32, Rows<Entity>)>, SaveError> {
        let (mut decoded, mut arena) = (Vec::new(), Bump::new());
        for OfOneType { name, path, values } in &self.0 {
            let has_path = |info: &TypeInfo| path.as_ref().is_none_or(|path| info.site().path() == path);
            let mut found = named(game.schema, name).filter(|(_, info)| has_path(info));
            let is_kept = !game.catalog.discards(&format!("event {name}"));
            let Some((event, info)) = found.next().filter(|_| is_kept) else { continue };
            if let Some((_, other)) = found.next() {
                return Err(SaveError::same_name(info, other));
            }
            let Some(Codec::Serde { write, read, .. }) = info.codec else { continue };
            let mut rows = Rows::new(&info.shape);
            for (entity, value) in values {
                arena.reset();
                read_losslessly(value, &arena, (write, read), &mut rows)
                    .map_err(|reason| SaveError::EventMismatch { name: name.clone(), reason })?;
                rows.set_head(rows.len() - 1, *entity);
            }
            decoded.push((event, rows));
        }
        Ok(decoded)
    }
}

/// The events that have serde and this stable name.
fn named(schema: &Schema, name: &str) -> impl Iterator<Item = (u32, &'static TypeInfo)> {
    let events = (0..).zip(schema.events().iter().map(|event| event.info));
    events.filter(move |(_, info)| {
        info.codec.is_some() && name.starts_with(info.name.stable_head()) && info.stable_name().to_string() == name
    })
}
