//! A relic for the card battler, which the game does not know of. To add it, list this crate in a schema.
//!
//! Its holder loses 1 less from each wound, hits twice with each attack, and the first time it would die, heals instead.

use cards::rules::{
    attacks::Attack,
    block::Hit,
    health::{Dying, Rescue, Wound},
};
use cascade::prelude::*;

cascade::register!(cushion, echo, hit_again, save, crack);

/// On the unit that holds the relic.
#[output]
#[derive(Default)]
pub struct Relic {
    /// Whether it has saved its holder.
    pub is_cracked: bool,
}

/// On the attacker, so that one who has died of the first hit makes no second.
#[fact(bag)]
struct Echo(f32, Entity);

#[fact(set)]
struct Crack;

#[modifier(Wound)]
fn cushion(Wound(amount, attacker): Wound, _: &Relic) -> Option<Wound> {
    (amount > 1).then_some(Wound(amount - 1, attacker))
}

/// After all that answers the first hit.
#[reducer(on = Attack(power, target), priority = -10)]
fn echo(me: Entity, power: f32, target: Entity, _: &Relic, then: Then<Echo>) {
    then.emit(me, Echo(power, target));
}

#[reducer(on = Echo(power, target))]
fn hit_again(me: Entity, power: f32, target: Entity, hits: Emit<Hit>) {
    hits.emit(target, Hit(power, Some(me)));
}

/// Before the game's own rescues, which are kept for later.
#[modifier(Dying, priority = 10)]
fn save(me: Entity, relic: &Relic, rescue: Emit<Rescue>, crack: Emit<Crack>) -> Option<Dying> {
    if relic.is_cracked {
        return Some(Dying);
    }
    rescue.emit(me, Rescue(25));
    crack.emit(me, Crack);
    None
}

#[committer(on = Crack)]
fn crack(relic: &mut Relic) {
    relic.is_cracked = true;
}
