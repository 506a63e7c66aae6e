//! An attack passes its attacker's modifiers, and then its target's. The dead attack nobody, since no fact reaches them.

use cascade::prelude::*;

use super::{block::Hit, effects::Cast};
use crate::data::Effect;

cascade::register!(swing, land, damage);

/// On the attacker: an attack's power, and its target. The power is a float, so that it is rounded only once.
#[fact(bag)]
pub struct Attack(pub f32, pub Entity);

#[reducer(on = Cast(Effect::Attack(power), attacker, _))]
fn swing(me: Entity, power: i32, attacker: Entity, attacks: Emit<Attack>) {
    attacks.emit(attacker, Attack(power as f32, me));
}

#[reducer(on = Attack(power, target))]
fn land(me: Entity, power: f32, target: Entity, hits: Emit<Hit>) {
    hits.emit(target, Hit(power, Some(me)));
}

#[reducer(on = Cast(Effect::Damage(power), ..))]
fn damage(power: i32) -> Hit {
    Hit(power as f32, None)
}
