//! Serde for [`Entity`].

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, SeqAccess, Visitor, value::SeqAccessDeserializer},
};

use crate::Entity;

/// In a readable format an entity is the text that it prints, which can also be a map's key. In any other format it is
/// its slot and the number of times that the slot has been reused.
impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            (self.slot(), self.generation() / 2).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            // With a visitor of its own, so that the generated bindings can tell an entity from any other pair.
            return deserializer.deserialize_tuple(2, EitherForm);
        }
        deserializer.deserialize_any(EitherForm)
    }
}

/// Accepts both forms, since under `tag`, `untagged` and `flatten`, serde calls every format readable.
struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity such as \"#7\"")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Entity, E> {
        parse(text).ok_or_else(|| E::custom(format!("{text:?} is not an entity such as #7, #7v2 or #global")))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> Result<Entity, A::Error> {
        read_parts(SeqAccessDeserializer::new(parts))
    }
}

fn read_parts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Entity, D::Error> {
    from_parts(Deserialize::deserialize(deserializer)?).ok_or_else(|| Error::custom("not an entity"))
}

fn from_parts((slot, reuses): (u32, u32)) -> Option<Entity> {
    Some(Entity::new(slot, reuses.checked_mul(2)?))
}

fn parse(text: &str) -> Option<Entity> {
    match text.strip_prefix('#')? {
        "global" => Some(Entity::GLOBAL),
        numbers => {
            let (slot, reuses) = numbers.split_once('v').unwrap_or((numbers, "0"));
            from_parts((slot.parse().ok()?, reuses.parse().ok()?))
        }
    }
}
