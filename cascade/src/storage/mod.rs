//! Type-erased containers: all of the engine's `unsafe`, behind a safe interface.
//!
//! A `Vec<F>` and a map for each of a game's 2,000 types would take minutes to compile. So a
//! container holds raw bytes and the [`Shape`] of their type, and only its typed views are
//! generic. Every typed view and every move between containers compares `TypeId`s first: a mistake
//! elsewhere in the crate is a panic, never undefined behaviour.

#![allow(unsafe_code)]

mod bin;
mod erased;
mod field;
mod lists;
mod memory;
mod pattern;
mod routes;
mod rows;
mod shape;
mod shared;
mod sink;
mod stacks;
mod table;
#[cfg(test)]
mod tests;

pub use bin::{Bin, BinOf};
pub use erased::{Borrowed, HasShape, Owned, Word, fits_word};
pub use field::Field;
pub use lists::{FirstRow, Lists, Sealed, Sinks};
pub use memory::{prefetch, return_free_pages};
pub use pattern::{Pattern, Patterns};
pub use rows::{Heads, Rows, RowsOf, Slice};
pub use shape::{OwnOps, Shape};
pub(crate) use shared::Shared;
pub use sink::{Sink, SinkOf, Window};
pub(crate) use stacks::Stacks;
pub use table::{Block, Position, Positions, Table, TableCursor, TableOf, TableOfMut, TableRef};
