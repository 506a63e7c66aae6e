//! When the hero's turn ends, each other unit takes one.

use cascade::prelude::*;

use super::{
    actions::Action,
    effects::{Cast, Spread, cast},
    units::{Member, foes, member, roster},
};
use crate::data::{Content, Effect};

cascade::register!(end_turn, act);

/// How many moves the unit has made, which decides its next.
#[output]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub struct Intent(pub usize);

#[reducer(on = Action::End)]
fn end_turn(hero: Entity, state: State, then: Then<Cast>) {
    let send = |unit, effect| then.emit(unit, Cast(effect, unit, unit));
    send(hero, Effect::TurnEnd);
    for &Member { unit, .. } in roster(state).iter().filter(|other| other.unit != hero && state.is_alive(other.unit)) {
        [Effect::TurnStart, Effect::Act, Effect::TurnEnd].into_iter().for_each(|effect| send(unit, effect));
    }
    send(hero, Effect::TurnStart);
}

#[committer(on = Cast(Effect::Act, ..))]
fn act(me: Entity, intent: &mut Intent, state: State, content: Res<Content>, one: Then<Cast>, many: Then<Spread>) {
    let (moves, Some(target)) = (&content.units[member(state, me).kind].moves, foes(state, me).next()) else { return };
    cast(&moves[intent.0 % moves.len()], me, target, &one, &many);
    intent.0 += 1;
}
