//! The gameplay, one feature a file.
//!
//! | Feature | Shows |
//! |---|---|
//! | [`movement`] | A chain of reducers, a batch that settles contests, `policy = priority`, a unique index |
//! | [`footsteps`] | `policy = marker`, and a feature that no other knows of |
//! | [`inventory`] | A committer that folds facts in order, a spatial index, spawning |
//! | [`combat`] | Facts on other entities, a bag, a committer with `on =`, `on_change` |
//! | [`physics`] | A batch over five facts, `each_tick`, a reaction to a mutation, a veto |

pub mod combat;
pub mod footsteps;
pub mod inventory;
pub mod movement;
pub mod physics;

/// A checksum of the level, on the global entity. The map is a resource, which a save leaves out, so
/// this tells whether a save belongs to it.
#[cascade::output]
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LevelId(pub u32);

/// The whole game. The order of the list does not matter.
#[cascade::schema(combat, footsteps, inventory, movement, physics, LevelId)]
pub struct Dungeon;
