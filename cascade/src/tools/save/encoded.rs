//! One value in each of the two forms.

use bumpalo::Bump;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{json, msgpack};
use crate::schema::codec::Node;

/// How many lists and maps may be inside each other. It keeps a file from overflowing the stack.
pub(crate) const MAX_DEPTH: usize = 128;
pub(super) const TOO_DEEP: &str = "it is nested too deeply";

pub(crate) type Binary = serde_bytes::ByteBuf;
pub(super) type Json = Box<RawValue>;

/// A value that has been serialized. The errors are the reasons in a [`SaveError`](super::SaveError).
pub(crate) trait Encoded: Serialize + DeserializeOwned {
    const IS_TEXT: bool;

    /// Writes one of the format's own types.
    fn encode(value: &impl Serialize) -> Result<Self, String>;

    /// Reads one of the format's own types.
    fn parse<T: DeserializeOwned>(&self) -> Result<T, String>;

    /// Writes one of the game's values.
    fn from_tree(tree: &Node<'_>) -> Result<Self, String>;

    /// Reads one of the game's values.
    fn tree<'a>(&'a self, arena: &'a Bump) -> Result<Node<'a>, String>;

    /// What [`tree`](Self::tree) gives for a value that was made from `written`.
    fn reread<'a>(&'a self, written: &'a Node<'a>, arena: &'a Bump) -> Result<&'a Node<'a>, String>;

    fn bytes(&self) -> &[u8];
}

impl Encoded for Binary {
    const IS_TEXT: bool = false;

    fn encode(value: &impl Serialize) -> Result<Self, String> {
        postcard::to_stdvec(value).map(Self::from).map_err(|error| error.to_string())
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        let (value, rest) = postcard::take_from_bytes(self).map_err(|error| error.to_string())?;
        refuse_rest(rest).map(|()| value)
    }

    fn from_tree(tree: &Node<'_>) -> Result<Self, String> {
        Ok(msgpack::write(tree)?.into())
    }

    fn tree<'a>(&'a self, arena: &'a Bump) -> Result<Node<'a>, String> {
        msgpack::parse(self, arena, 0)
    }

    fn reread<'a>(&'a self, written: &'a Node<'a>, _: &'a Bump) -> Result<&'a Node<'a>, String> {
        Ok(written)
    }

    fn bytes(&self) -> &[u8] {
        self
    }
}

pub(super) fn refuse_rest(rest: &[u8]) -> Result<(), String> {
    if rest.is_empty() { Ok(()) } else { Err(format!("{} of its bytes are left over", rest.len())) }
}

impl Encoded for Json {
    const IS_TEXT: bool = true;

    fn encode(value: &impl Serialize) -> Result<Self, String> {
        serde_json::value::to_raw_value(value).map_err(|error| error.to_string())
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        json::from_text(self.get())
    }

    fn from_tree(tree: &Node<'_>) -> Result<Self, String> {
        json::write(tree)
    }

    fn tree<'a>(&'a self, arena: &'a Bump) -> Result<Node<'a>, String> {
        json::parse(self, arena, 0)
    }

    /// JSON loses some of a tree: NaN, the width of a float, and the `Some`s around nothing.
    fn reread<'a>(&'a self, _: &'a Node<'a>, arena: &'a Bump) -> Result<&'a Node<'a>, String> {
        Ok(arena.alloc(self.tree(arena)?))
    }

    fn bytes(&self) -> &[u8] {
        self.get().as_bytes()
    }
}
