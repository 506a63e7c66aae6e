//! The gameplay, one feature a file.
//!
//! | Feature | Shows |
//! |---|---|
//! | [`movement`] | A chain of reducers, a batch that settles contests, `policy = priority`, a unique index |
//! | [`footsteps`] | `policy = marker`, and a feature that no other knows of |
//! | [`inventory`] | A committer that folds facts in order, a spatial index, spawning |
//! | [`combat`] | Facts on other entities, a bag, `Destroy` |
//! | [`physics`] | A batch over five facts, `each_tick`, a reaction to a mutation, a veto |

pub mod combat;
pub mod footsteps;
pub mod inventory;
pub mod movement;
pub mod physics;

/// The whole game. The order of the list does not matter.
#[cascade::schema(combat, footsteps, inventory, movement, physics)]
pub struct Dungeon;
