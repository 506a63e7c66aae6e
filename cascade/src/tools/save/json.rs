//! A tree as JSON.

use std::borrow::Cow;

use bumpalo::Bump;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{
    document::Pairs,
    encoded::{MAX_DEPTH, TOO_DEEP},
};
use crate::schema::codec::Node;

pub(super) fn write(tree: &Node<'_>) -> Result<Box<RawValue>, String> {
    serde_json::value::to_raw_value(&Printed(tree)).map_err(|error| error.to_string())
}

/// Parses one level at a time, since serde_json gives the digits of a number only as a raw value. Without the digits,
/// an `f32` would be rounded twice and a `u128` would become a float.
pub(super) fn parse<'a>(json: &'a RawValue, arena: &'a Bump, depth: usize) -> Result<Node<'a>, String> {
    let text = json.get();
    let inner = |part: &'a RawValue| parse(part, arena, depth + 1);
    Ok(match text.as_bytes()[0] {
        b'[' | b'{' if depth == MAX_DEPTH => return Err(TOO_DEEP.to_owned()),
        b'[' => Node::List(arena.alloc_slice_try_fill_iter(from_text::<Vec<_>>(text)?.into_iter().map(inner))?),
        b'{' => {
            let Pairs::<Text<'_>, _>(entries) = from_text(text)?;
            let entries = entries.into_iter().map(|(key, value)| inner(value).map(|value| (key.node(arena), value)));
            Node::Map(arena.alloc_slice_try_fill_iter(entries)?)
        }
        b'"' => from_text::<Text<'_>>(text)?.node(arena),
        b'n' => Node::Null(0),
        _ => Node::scalar(text),
    })
}

/// Parses `text`. An error's position is left out, since it counts from the start of `text` and not of the file.
pub(super) fn from_text<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| {
        let reason = error.to_string();
        reason.split_once(" at line ").map_or(&*reason, |(reason, _)| reason).to_owned()
    })
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Text<'_> {
    fn node<'a>(&self, arena: &'a Bump) -> Node<'a> {
        Node::Text(arena.alloc_str(&self.0))
    }
}

struct Printed<'a>(&'a Node<'a>);

impl Serialize for Printed<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Node::Null(_) => to.serialize_unit(),
            Node::Bool(value) => to.serialize_bool(*value),
            &Node::Int(number) => match i64::try_from(number) {
                Ok(number) => to.serialize_i64(number),
                Err(_) => to.serialize_i128(number),
            },
            Node::Huge(number) => to.serialize_u128(*number),
            Node::F32(bits) => to.serialize_f32(f32::from_bits(*bits)),
            Node::F64(bits) => to.serialize_f64(f64::from_bits(*bits)),
            Node::Decimal(_) => unreachable!("only a parsed tree has digits"),
            Node::Text(text) => to.serialize_str(text),
            Node::Bytes(bytes) => to.serialize_bytes(bytes),
            Node::List(items) => to.collect_seq(items.iter().map(Printed)),
            Node::Map(entries) => to.collect_map(entries.iter().map(|(key, value)| (Printed(key), Printed(value)))),
        }
    }
}
