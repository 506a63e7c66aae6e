//! One tree by itself, outside any file, as a message over a network holds it.

use bumpalo::Bump;

pub(crate) use super::encoded::MAX_DEPTH;
use super::{SaveFormat, encoded::TOO_DEEP, json, msgpack};
use crate::schema::codec::Node;

/// Why bytes hold no tree.
pub(crate) enum Unreadable {
    TooDeep,
    Malformed(String),
}

pub(crate) fn write(tree: &Node<'_>, format: SaveFormat) -> Result<Vec<u8>, String> {
    match format {
        SaveFormat::Binary => Ok(msgpack::write(tree)?),
        SaveFormat::Json => json::write(tree).map(|json| json.get().into()),
    }
}

/// Reads a tree with at most `levels` lists and maps inside each other, and no more than a save may have.
pub(crate) fn parse<'a>(
    bytes: &'a [u8],
    format: SaveFormat,
    levels: usize,
    arena: &'a Bump,
) -> Result<Node<'a>, Unreadable> {
    let depth = MAX_DEPTH.saturating_sub(levels);
    let tree = match format {
        SaveFormat::Binary => msgpack::parse(bytes, arena, depth),
        SaveFormat::Json => serde_json::from_slice(bytes)
            .map_err(|error| error.to_string())
            .and_then(|json| json::parse(json, arena, depth)),
    };
    tree.map_err(|reason| if reason == TOO_DEEP { Unreadable::TooDeep } else { Unreadable::Malformed(reason) })
}
