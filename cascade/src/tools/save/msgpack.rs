//! A tree as MessagePack.
//!
//! Three extension types hold what MessagePack lacks. Each is a big-endian number.

use std::fmt;

use bumpalo::{Bump, collections::Vec as ArenaVec};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor},
};
use serde_bytes::Bytes;

use super::encoded::{MAX_DEPTH, TOO_DEEP};
use crate::schema::codec::Node;

/// A `u32`: how many `Some`s are around a `None` or a unit.
const SOMES: i8 = 1;
const I128: i8 = 2;
const U128: i8 = 3;

pub(super) fn write(tree: &Node<'_>) -> Result<Vec<u8>, String> {
    // Enough for most values, so that few grow.
    let mut bytes = Vec::with_capacity(56);
    rmp_serde::encode::write(&mut bytes, &Packed(tree)).map_err(|error| error.to_string())?;
    Ok(bytes)
}

pub(super) fn parse<'a>(bytes: &'a [u8], arena: &'a Bump) -> Result<Node<'a>, String> {
    let mut from = rmp_serde::Deserializer::from_read_ref(bytes);
    let tree = Unpack { arena, depth: 0 }.deserialize(&mut from).map_err(|error| error.to_string())?;
    // rmp-serde does not tell how far it has read, but only at the end does it find no marker.
    match bool::deserialize(&mut from) {
        Err(rmp_serde::decode::Error::InvalidMarkerRead(_)) => Ok(tree),
        _ => Err("some of its bytes are left over".to_owned()),
    }
}

struct Packed<'a>(&'a Node<'a>);

impl Serialize for Packed<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let extension = |to: S, kind: i8, bytes: &[u8]| {
            to.serialize_newtype_struct(rmp_serde::MSGPACK_EXT_STRUCT_NAME, &(kind, Bytes::new(bytes)))
        };
        match self.0 {
            Node::Null(0) => to.serialize_unit(),
            Node::Null(somes) => extension(to, SOMES, &somes.to_be_bytes()),
            Node::Bool(value) => to.serialize_bool(*value),
            &Node::Int(number) => match (u64::try_from(number), i64::try_from(number)) {
                (Ok(number), _) => to.serialize_u64(number),
                (_, Ok(number)) => to.serialize_i64(number),
                _ => extension(to, I128, &number.to_be_bytes()),
            },
            Node::Huge(number) => extension(to, U128, &number.to_be_bytes()),
            Node::F32(bits) => to.serialize_f32(f32::from_bits(*bits)),
            Node::F64(bits) => to.serialize_f64(f64::from_bits(*bits)),
            Node::Decimal(_) => unreachable!("only a parsed tree has digits"),
            Node::Text(text) => to.serialize_str(text),
            Node::Bytes(bytes) => to.serialize_bytes(bytes),
            Node::List(items) => to.collect_seq(items.iter().map(Packed)),
            Node::Map(entries) => to.collect_map(entries.iter().map(|(key, value)| (Packed(key), Packed(value)))),
        }
    }
}

#[derive(Clone, Copy)]
struct Unpack<'a> {
    arena: &'a Bump,
    depth: usize,
}

impl Unpack<'_> {
    fn enter<E: Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH { Err(E::custom(TOO_DEEP)) } else { Ok(Self { depth: self.depth + 1, ..self }) }
    }
}

/// A file's word for a length is taken only this far.
fn capacity(claimed: Option<usize>) -> usize {
    claimed.unwrap_or(0).min(32)
}

impl<'a> DeserializeSeed<'a> for Unpack<'a> {
    type Value = Node<'a>;

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<Node<'a>, D::Error> {
        from.deserialize_any(self)
    }
}

macro_rules! leaves {
    ($($method:ident($($value:ident: $type:ty)?) $node:expr;)*) => {$(
        fn $method<E: Error>(self, $($value: $type)?) -> Result<Node<'a>, E> {
            Ok($node)
        }
    )*};
}

impl<'a> Visitor<'a> for Unpack<'a> {
    type Value = Node<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    leaves! {
        visit_unit() Node::Null(0);
        visit_bool(value: bool) Node::Bool(value);
        visit_u64(value: u64) Node::Int(value.into());
        visit_i64(value: i64) Node::Int(value.into());
        visit_f32(value: f32) Node::F32(value.to_bits());
        visit_f64(value: f64) Node::F64(value.to_bits());
        visit_borrowed_str(value: &'a str) Node::Text(value);
        visit_borrowed_bytes(value: &'a [u8]) Node::Bytes(value);
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut from: A) -> Result<Node<'a>, A::Error> {
        let (inner, mut items) = (self.enter()?, ArenaVec::with_capacity_in(capacity(from.size_hint()), self.arena));
        while let Some(item) = from.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Node::List(items.into_bump_slice()))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut from: A) -> Result<Node<'a>, A::Error> {
        let (inner, mut entries) = (self.enter()?, ArenaVec::with_capacity_in(capacity(from.size_hint()), self.arena));
        while let Some(entry) = from.next_entry_seed(inner, inner)? {
            entries.push(entry);
        }
        Ok(Node::Map(entries.into_bump_slice()))
    }

    fn visit_newtype_struct<D: Deserializer<'a>>(self, from: D) -> Result<Node<'a>, D::Error> {
        let (kind, bytes) = <(i8, &[u8])>::deserialize(from)?;
        match (kind, bytes.try_into(), bytes.try_into()) {
            (SOMES, Ok(somes), _) => Ok(Node::Null(u32::from_be_bytes(somes))),
            (I128, _, Ok(number)) => Ok(Node::Int(i128::from_be_bytes(number))),
            (U128, _, Ok(number)) => Ok(Node::unsigned(u128::from_be_bytes(number))),
            _ => Err(Error::custom(format_args!("there is no extension type {kind} of {} bytes", bytes.len()))),
        }
    }
}
