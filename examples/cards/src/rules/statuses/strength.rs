//! Each stack adds 1 to its holder's attacks.

use cascade::prelude::*;

use crate::rules::attacks::Attack;

status!(Strength: add);

/// Before `weak`, which scales the sum.
#[modifier(Attack, priority = 1)]
fn add(Attack(power, target): Attack, strength: &Strength) -> Attack {
    Attack(power + strength.0 as f32, target)
}
