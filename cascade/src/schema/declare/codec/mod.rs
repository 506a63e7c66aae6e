//! Finds out whether a type can be saved.

#[cfg(feature = "serde")]
mod erased;
#[cfg(feature = "ffi")]
pub(crate) mod flat;
#[cfg(feature = "serde")]
mod reader;
#[cfg(feature = "serde")]
mod tree;
#[cfg(feature = "serde")]
mod writer;

#[cfg(feature = "serde")]
pub use self::erased::Codec;
#[cfg(feature = "serde")]
pub(crate) use self::{
    erased::{Deserializer, Outcome, ReadFn, WriteFn, push},
    reader::{Notes, Reader},
    tree::{Entry, Misfit, Node, NodeId},
    writer::Writer,
};
use super::Probe;

/// Without the `serde` feature no type has a codec, and an `Option<Codec>` takes no room.
#[cfg(not(feature = "serde"))]
#[derive(Clone, Copy)]
pub enum Codec {}

/// The fallback of [`Probe`], whose inherent `CODEC` needs serde's traits.
pub trait OrNoCodec {
    /// Used when the inherent constant does not apply.
    const CODEC: Option<Codec> = None;
}

impl<T> OrNoCodec for Probe<T> {}
