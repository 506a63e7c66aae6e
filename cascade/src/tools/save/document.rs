//! What a save holds. `V` is one of the game's values, [encoded](super::encoded).
//!
//! These types are the file format: any change but a new last variant needs a new [`VERSION`](super::frame::VERSION).

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, Visitor},
    ser::SerializeStruct,
};

use super::format_1::Layout;
use crate::{Entity, Relevance};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document<V> {
    pub tick: u64,
    pub seed: u64,
    pub types: Types,
    pub entities: Vec<Entity>,
    /// The handle that each free slot will give. The last is given first.
    pub free: Vec<Entity>,
    pub retired: Vec<u32>,
    pub unpublished: Vec<Entity>,
    pub relevances: Pairs<Entity, Relevance>,
    pub outputs: Pairs<String, Pairs<Entity, V>>,
    pub timers_set: u64,
    pub timers: Pairs<String, TimersOfFact<V>>,
    pub queue: Vec<QueuedFact<V>>,
}

/// The saved types, keyed by stable name. A type's position here is its *place*.
pub(crate) type Types = Pairs<String, SavedType>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedType {
    pub version: u32,
    #[serde(default)]
    pub(super) check: Check,
}

/// What a binary file knows about all the values of one type.
#[derive(Default, Serialize, Deserialize)]
pub(super) enum Check {
    #[default]
    None,
    /// Used in format 1, whose values have no field names.
    Layout(Layout),
    /// Used in a recording. A changed type can load the same values and hash them differently, and then the recorded
    /// hashes of the world mean nothing.
    Hash(u64),
}

impl Serialize for SavedType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_check = !serializer.is_human_readable();
        let mut fields = serializer.serialize_struct("SavedType", 1 + usize::from(has_check))?;
        fields.serialize_field("version", &self.version)?;
        if has_check {
            fields.serialize_field("check", &self.check)?;
        }
        fields.end()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TimersOfFact<V> {
    pub set: u64,
    pub pending: Vec<PendingTimer<V>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PendingTimer<V> {
    pub number: u64,
    pub sequence: u64,
    pub due: u64,
    pub entity: Entity,
    pub value: V,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct QueuedFact<V> {
    pub waits: Waits,
    pub fact: String,
    pub entity: Entity,
    pub value: V,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Waits {
    /// Read, but never written. An input of an earlier frame. `opens_unit` marks an entity's first input of a frame,
    /// which tells only that the frame differs from that of the entity's previous input.
    Held {
        opens_unit: bool,
    },
    Reaction,
    Input,
    Overwrite,
    /// An input or an overwrite of an earlier frame.
    Late {
        opens_frame: bool,
    },
    /// A timer or a reaction that has failed, and is pending again.
    Retry {
        number: u64,
        sequence: u64,
        due: u64,
        failures: u32,
    },
}

/// The value of a `Mutation<S>`. Options would not do, since JSON writes a marker as `null`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SavedMutation<V> {
    Created(Entity, V),
    Changed(Entity, V, V),
    Removed(Entity, V),
}

/// The value of the output `cascade::Waiting` is a list of these, oldest first.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedStack<V> {
    pub waits_for: String,
    /// The stack's entries, from the top down.
    pub then: Vec<SavedPlace<V>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum SavedPlace<V> {
    Emit { fact: String, entity: Entity, value: V },
    Wait { fact: String, entity: Entity },
}

/// A map that keeps its order and its repeated keys, so that a repeat can be reported.
pub(crate) struct Pairs<K, V>(pub Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Pairs<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Pairs<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(PairsVisitor(PhantomData))
    }
}

struct PairsVisitor<K, V>(PhantomData<(K, V)>);

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for PairsVisitor<K, V> {
    type Value = Pairs<K, V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut pairs = Vec::new();
        while let Some(pair) = map.next_entry()? {
            pairs.push(pair);
        }
        Ok(Pairs(pairs))
    }
}
