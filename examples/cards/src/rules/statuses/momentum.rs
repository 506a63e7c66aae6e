//! When its holder gains block, each foe takes 1 damage a stack.

use cascade::prelude::*;

use crate::{
    data::{Effect, Who},
    rules::effects::{Cast, Spread},
};

status!(Momentum: shove);

#[reducer(on = Cast(Effect::Block(_), ..))]
fn shove(me: Entity, momentum: &Momentum, then: Then<Spread>) {
    then.emit(Entity::GLOBAL, Spread(Who::Foes, Cast(Effect::Damage(momentum.0), me, me)));
}
