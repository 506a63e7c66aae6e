//! What a pawn can be busy with: how long it takes, what it needs, and what an interruption does to it.

use cascade::{
    prelude::*,
    process::{Interruption, Need, Task},
    reservation::{Key, Mode},
};

/// What can be reserved and is no entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Named)]
pub enum Spot {
    /// The cell in which logs are unloaded.
    Yard([i32; 2]),
    /// The beds of the hamlet with this mill.
    Bunks(Entity),
}

impl Key for Spot {
    fn capacity(&self) -> u32 {
        match self {
            Self::Yard(_) => 3,
            Self::Bunks(_) => 8,
        }
    }
}

#[output]
#[derive(Clone, Copy, Debug, PartialEq, Named, Value)]
pub enum Chore {
    Walk { tree: Entity },
    Chop { tree: Entity },
    Haul { yard: [i32; 2] },
    Saw { mill: Entity },
    Sleep { mill: Entity },
}

impl Task for Chore {
    type Key = Spot;

    fn work(&self) -> u32 {
        match self {
            Self::Walk { .. } | Self::Haul { .. } => 100,
            Self::Chop { .. } => 300,
            Self::Saw { .. } => 200,
            Self::Sleep { .. } => 600,
        }
    }

    fn needs(&self) -> impl IntoIterator<Item = Need<Spot>> {
        [match *self {
            Self::Walk { tree } | Self::Chop { tree } => Need::entity(tree, Mode::Exclusive),
            Self::Haul { yard } => Need::key(Spot::Yard(yard), Mode::Units(1)),
            Self::Saw { mill } => Need::entity(mill, Mode::Units(1)),
            Self::Sleep { mill } => Need::key(Spot::Bunks(mill), Mode::Units(1)),
        }]
    }

    fn interruption(&self) -> Interruption {
        match self {
            Self::Walk { .. } => Interruption::Abort,
            Self::Chop { .. } => Interruption::Pause,
            Self::Haul { .. } => Interruption::Yield,
            Self::Saw { .. } => Interruption::Restart,
            Self::Sleep { .. } => Interruption::Refuse,
        }
    }
}
