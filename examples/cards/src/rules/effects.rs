//! Turns the lines of a card or a move into effects on units, one after another.

use cascade::prelude::*;

use super::units::{foes, roster};
use crate::data::{Effect, Line, Who};

cascade::register!(spread, repeat);

/// An effect on a unit, then its caster, then the caster's target. Each feature takes its own effects by a pattern.
#[fact(bag)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub struct Cast(pub Effect, pub Entity, pub Entity);

/// A cast for a group, whose members are found only when its turn comes. It is global, so it outlives its caster.
#[fact(bag)]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub struct Spread(pub Who, pub Cast);

/// Sends each line, to come after all that the one before it causes. The engine drops those for the dead.
pub fn cast(lines: &[Line], caster: Entity, target: Entity, one: &Then<Cast>, many: &Then<Spread>) {
    for Line(who, effect) in lines.iter().cloned() {
        match who {
            Who::Me => one.emit(caster, Cast(effect, caster, target)),
            Who::Target => one.emit(target, Cast(effect, caster, target)),
            group => many.emit(Entity::GLOBAL, Spread(group, Cast(effect, caster, target))),
        }
    }
}

/// `Emit` keeps the casts in one step, so the whole group is hit before any of it answers.
#[reducer(on = Spread(who, cast))]
fn spread(who: Who, cast: &Cast, state: State, casts: Emit<Cast>) {
    let send = |unit| casts.emit(unit, cast.clone());
    match who {
        Who::Foes => foes(state, cast.1).for_each(send),
        Who::Summoned => roster(state).last().iter().for_each(|member| send(member.unit)),
        _ => roster(state).iter().for_each(|member| send(member.unit)),
    }
}

#[reducer(on = Cast(Effect::Repeat(times, lines), _, target))]
fn repeat(me: Entity, times: u8, lines: &[Line], target: Entity, one: Then<Cast>, many: Then<Spread>) {
    (0..times).for_each(|_| cast(lines, me, target, &one, &many));
}
