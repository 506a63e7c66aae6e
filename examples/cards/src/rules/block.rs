//! Block stops hits until its holder's next turn.

use cascade::prelude::*;

use super::{effects::Cast, health::Wound};
use crate::data::{Anim, Effect};

cascade::register!(raise, absorb, expire);

/// How much the unit will stop.
#[output]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub struct Block(pub i32);

/// On the target: a hit's power, and its attacker if it is an attack.
#[fact(bag)]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub struct Hit(pub f32, pub Option<Entity>);

#[committer(on = Cast(Effect::Block(amount), ..))]
fn raise(me: Entity, block: &mut Block, amount: i32, show: Publish<Anim>) {
    block.0 += amount;
    show.publish(me, Anim::Gained(amount));
}

#[committer(on = Hit(power, attacker))]
fn absorb(me: Entity, block: &mut Block, power: f32, attacker: Option<Entity>, show: Publish<Anim>) -> Option<Wound> {
    let stopped = block.0.min(power.max(0.0) as i32);
    block.0 -= stopped;
    if stopped > 0 {
        show.publish(me, Anim::Blocked(stopped));
    }
    (power as i32 > stopped).then_some(Wound(power as i32 - stopped, attacker))
}

#[committer(on = Cast(Effect::TurnStart, ..))]
fn expire(block: &mut Block) {
    block.0 = 0;
}
