//! Cues for the sound of steps. Movement does not know that this feature exists.

use cascade::prelude::*;
use serde::{Deserialize, Serialize};

use super::movement::{Stepped, Teleported};
use crate::dungeon::grid::{Map, Tile};

cascade::register!(tread, cue);

/// The sound of a creature's last step. A marker is published even if it equals the last value, so
/// two steps on stone are two sounds.
#[output(affected_by = Footfall, policy = marker)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Footstep {
    /// On a floor or a slope.
    Tap,
    /// On ice.
    Scrape,
}

#[fact]
struct Footfall(Tile);

/// `unless` waits until no `Teleported` can come, so a step that loses to a teleport is silent.
#[reducer(on = Stepped, unless = Teleported)]
fn tread(step: &Stepped, map: Res<Map>) -> Footfall {
    Footfall(map.tile(step.0))
}

#[committer]
fn cue(footfall: &Footfall) -> Footstep {
    if footfall.0 == Tile::Ice { Footstep::Scrape } else { Footstep::Tap }
}
