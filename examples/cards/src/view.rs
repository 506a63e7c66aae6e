//! Reads the state for a host, which must know every status to show it.

use cascade::prelude::*;

use crate::{
    data::{STATUSES, Status},
    rules::statuses::*,
};

/// Every status, in the order of [`Status`].
pub const ALL_STATUSES: [Status; STATUSES] = {
    use Status::*;
    [Strength, Weak, Vulnerable, Thorns, Poison, Lifesteal, Momentum, Bomb, Charm, Phoenix]
};

/// How many stacks of `status` the unit has.
pub fn stacks(state: State, unit: Entity, status: Status) -> i32 {
    let held = match status {
        Status::Strength => state.get::<strength::Strength>(unit).map(|held| held.0),
        Status::Weak => state.get::<weak::Weak>(unit).map(|held| held.0),
        Status::Vulnerable => state.get::<vulnerable::Vulnerable>(unit).map(|held| held.0),
        Status::Thorns => state.get::<thorns::Thorns>(unit).map(|held| held.0),
        Status::Poison => state.get::<poison::Poison>(unit).map(|held| held.0),
        Status::Lifesteal => state.get::<lifesteal::Lifesteal>(unit).map(|held| held.0),
        Status::Momentum => state.get::<momentum::Momentum>(unit).map(|held| held.0),
        Status::Bomb => state.get::<bomb::Bomb>(unit).map(|held| held.0),
        Status::Charm => state.get::<charm::Charm>(unit).map(|held| held.0),
        Status::Phoenix => state.get::<phoenix::Phoenix>(unit).map(|held| held.0),
    };
    held.unwrap_or(0)
}
