//! A game that takes mods, at compile time ([`Modded`]) or at start-up ([`link`]).
//!
//! Either way it is the game that sets the limits, so it need not take a mod's word for them. They
//! bind what a rule's signature names, and are no sandbox: a mod is still native code.
//!
//! A schema with a mod that oversteps does not compile. This mod reads `Position`:
//!
//! ```compile_fail,E0080
//! # use cascade::prelude::*;
//! # use modding_contracts::{Position, Step};
//! #[cascade::feature(may_emit = [Step], may_read = [Step])]
//! mod fence {
//!     # use super::*;
//!     #[veto(Step)]
//!     fn stop(at: &Position) -> bool {
//!         at.0 >= 10
//!     }
//! }
//!
//! #[cascade::schema(modding_game::running, fence)]
//! struct Fenced;
//! # fn main() { Simulation::new(Fenced); }
//! ```

use cascade::{Confine, Feature, LinkError, Linker, Schema, feature_of};
use modding_contracts::Step;

/// The game's own rules, which know of no mod.
#[cascade::feature]
pub mod running {
    use cascade::prelude::*;
    use modding_contracts::{Position, Step};

    /// Input: go one further.
    #[fact]
    pub struct Run;

    #[reducer(on = Run)]
    fn stride(at: &Position) -> Step {
        Step { to: at.0 + 1 }
    }

    #[committer]
    fn arrive(step: &Step) -> Position {
        Position(step.to)
    }
}

/// Adding a mod is one more name in `include`.
#[cascade::feature(include = [modding_stamina], may_emit = [Step], may_read = [Step])]
mod mods {
    use super::Step;
}

/// The game with the mods that ship with it.
#[cascade::schema(running, mods)]
pub struct Modded;

/// The game with the mods that a player has chosen.
///
/// # Errors
///
/// If a mod touches anything but [`Step`] and its own types, or the rules do not fit together.
pub fn link(mods: &[&'static Feature<'static>]) -> Result<Schema, LinkError> {
    let limits = Confine::new().may_emit::<Step>().may_read::<Step>();
    let game = Linker::new().feature(feature_of!(running));
    mods.iter().fold(game, |linker, feature| linker.confined(feature, limits.clone())).link()
}
