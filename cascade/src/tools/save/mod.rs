//! Saves: a world and its queue as bytes, and back.
//!
//! [`Source`] turns a world and its queue into a [`Document`](document::Document), which is written in either
//! [form](SaveFormat). [`Loaded`] checks a document and builds a new world. The game's own values pass through an
//! [`Encoder`] or a [`Decoder`], which find each type's [`Codec`](crate::schema::Codec) in the [`Catalog`]. On its way
//! a value is a tree with names, so one rule, in [`lossless`], holds for both forms.

mod catalog;
mod complete;
mod decoder;
mod document;
mod encoded;
mod encoder;
mod entity;
mod error;
mod events;
mod file;
mod format_1;
pub(crate) mod frame;
mod json;
mod lossless;
mod mend;
mod msgpack;
mod read;
mod saveable;
#[cfg(feature = "remote")]
pub(crate) mod single;
mod trial;
mod waiting;
mod write;

pub(crate) use catalog::Catalog;
pub(crate) use complete::complete;
pub(crate) use decoder::Decoder;
pub(crate) use document::Types;
pub(crate) use encoded::{Binary, Encoded};
pub(crate) use encoder::{Encoder, Purpose};
pub use error::SaveError;
pub(crate) use error::invalid;
pub(crate) use events::SavedEvents;
pub use file::SaveFormat;
pub(crate) use file::{from_bytes, replace_file, to_bytes};
pub(crate) use mend::mend;
pub(crate) use read::{Game, Loaded, check_unique, give};
#[cfg(feature = "remote")]
pub(crate) use trial::locate;
pub(crate) use write::Source;
