//! All that a mod sees of the game: types, and no rules.

pub use cascade;
use cascade::prelude::*;

/// How far along the road a runner is.
#[output]
#[derive(Debug, PartialEq)]
pub struct Position(pub u32);

/// The runner is about to move. Mods may veto this.
#[fact(set)]
pub struct Step {
    /// Where to.
    pub to: u32,
}
