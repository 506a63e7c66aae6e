//! Games and patterns written in cascade.

pub mod dungeon;
