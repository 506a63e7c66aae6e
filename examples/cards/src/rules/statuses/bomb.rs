//! When its holder dies, everyone takes 1 damage a stack.

use cascade::prelude::*;

use crate::{
    data::{Effect, Who},
    rules::{
        effects::{Cast, Spread},
        health::Dying,
    },
};

status!(Bomb: explode);

#[reducer(on = Dying, priority = -3)]
fn explode(me: Entity, bomb: &Bomb, then: Then<Spread>) {
    then.emit(Entity::GLOBAL, Spread(Who::Everyone, Cast(Effect::Damage(bomb.0), me, me)));
}
