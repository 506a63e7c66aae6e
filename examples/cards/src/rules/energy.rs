//! Cards cost energy, which comes back each turn.

use cascade::prelude::*;

use super::{actions::Action, effects::Cast};
use crate::data::{Anim, Content, Effect, Piles};

cascade::register!(pay, refill);

/// What a turn starts with.
pub const ENERGY: i32 = 3;

/// What is left for this turn.
#[output]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub struct Energy(pub i32);

/// `&Piles` is as the step found it, so the card is still in its slot.
#[committer(on = Action::Play(slot, _))]
fn pay(me: Entity, energy: &mut Energy, piles: &Piles, slot: usize, content: Res<Content>, show: Publish<Anim>) {
    show.publish(me, Anim::Played(piles.hand[slot]));
    energy.0 -= content.cards[piles.hand[slot]].cost;
}

#[committer(on = Cast(Effect::TurnStart, ..))]
fn refill(energy: &mut Energy) {
    energy.0 = ENERGY;
}
