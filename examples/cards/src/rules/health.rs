//! Wounds, healing and death.

use cascade::prelude::*;

use super::effects::Cast;
use crate::data::{Anim, Effect};

cascade::register!(pierce, bleed, heal, rescue, die);

/// A unit's health.
#[output]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub struct Health {
    /// What it has left.
    pub now: i32,
    /// The most that it can have.
    pub most: i32,
}

/// The health that the unit is about to lose, and its attacker if it is an attack.
#[fact(bag)]
pub struct Wound(pub i32, pub Option<Entity>);

/// The unit has no health left. A modifier can drop this, and emit a [`Rescue`] instead.
#[fact(set)]
pub struct Dying;

/// The unit comes back with this percentage of its health.
#[fact(bag)]
pub struct Rescue(pub i32);

#[reducer(on = Cast(Effect::LoseHp(amount), ..))]
fn pierce(amount: i32) -> Wound {
    Wound(amount, None)
}

#[committer(on = Wound(amount @ 1.., _))]
fn bleed(me: Entity, health: &mut Health, amount: i32, show: Publish<Anim>) -> Option<Dying> {
    show.publish(me, Anim::Lost(amount.min(health.now)));
    health.now -= amount.min(health.now);
    (health.now == 0).then_some(Dying)
}

#[committer(on = Cast(Effect::Heal(amount), ..))]
fn heal(me: Entity, health: &mut Health, amount: i32, show: Publish<Anim>) {
    show.publish(me, Anim::Healed(amount.min(health.most - health.now)));
    health.now = (health.now + amount).min(health.most);
}

/// The share of a very small unit rounds down to nothing.
#[committer(on = Rescue(percent))]
fn rescue(me: Entity, health: &mut Health, percent: i32, show: Publish<Anim>) -> Option<Destroy> {
    show.publish(me, Anim::Rescued);
    health.now = health.most * percent / 100;
    (health.now == 0).then_some(Destroy)
}

#[reducer(on = Dying)]
fn die(me: Entity, show: Publish<Anim>) -> Destroy {
    show.publish(me, Anim::Died);
    Destroy
}
