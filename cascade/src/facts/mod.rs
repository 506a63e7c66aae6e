//! The facts of the running tick.
//!
//! A fact is appended to its type's [`Inlet`]. When the schedule *closes* the type, its [`Column`]
//! takes the rows in and drops those for dead entities and the duplicates. If a rule then wants
//! them by entity, the column groups them. Each stage can stop after any row, and is skipped where
//! it is known to find nothing.

mod check;
mod column;
mod entity_map;
mod groups;
mod scratch;

pub(crate) use column::{Column, Family, Fate, Inlet, Pass};
pub(crate) use entity_map::EntityMap;
pub(crate) use groups::{Group, Link, Members};
pub(crate) use scratch::Scratch;

use crate::base::{Order, Stamp};
