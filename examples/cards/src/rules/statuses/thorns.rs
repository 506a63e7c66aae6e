//! Whoever attacks its holder takes 1 damage a stack, even if the attack is blocked or kills.

use cascade::prelude::*;

use crate::rules::block::Hit;

status!(Thorns: prick);

#[reducer(on = Hit(_, Some(attacker)), priority = -2)]
fn prick(attacker: Entity, thorns: &Thorns, then: Then<Hit>) {
    then.emit(attacker, Hit(thorns.0 as f32, None));
}
