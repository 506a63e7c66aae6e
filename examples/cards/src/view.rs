//! What a host reads from the state.

use cascade::prelude::*;

use crate::{
    data::{STATUSES, Status},
    rules::{health::Health, statuses::*, units::foes},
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

/// The hero's health, less that of its foes.
pub fn lead(state: State, hero: Entity) -> i32 {
    let health = |unit| state.get::<Health>(unit).map_or(0, |health| health.now);
    health(hero) - foes(state, hero).map(health).sum::<i32>()
}

/// Whether the hero or all its foes are dead.
pub fn is_over(state: State, hero: Entity) -> bool {
    !state.is_alive(hero) || foes(state, hero).next().is_none()
}
