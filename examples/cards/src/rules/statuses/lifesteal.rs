//! Its holder heals by the health that its attacks take.

use cascade::prelude::*;

use crate::{
    data::Effect,
    rules::{
        effects::Cast,
        health::{Health, Wound},
    },
};

status!(Lifesteal: drain);

#[reducer(on = Wound(amount @ 1.., Some(attacker)), priority = -1)]
fn drain(amount: i32, attacker: Entity, health: &Health, holders: StateOf<Lifesteal>, then: Then<Cast>) {
    if holders.has(attacker) {
        then.emit(attacker, Cast(Effect::Heal(amount.min(health.now)), attacker, attacker));
    }
}
