//! Cards cost energy, which comes back each turn.

use cascade::prelude::*;

use super::{actions::Action, effects::Cast};
use crate::data::{Content, Effect, Piles};

cascade::register!(pay, refill);

/// What a turn starts with.
pub const ENERGY: i32 = 3;

/// What is left for this turn.
#[output]
pub struct Energy(pub i32);

/// `&Piles` is as the step found it, so the card is still in its slot.
#[committer(on = Action::Play(slot, _))]
fn pay(energy: &mut Energy, piles: &Piles, slot: usize, content: Res<Content>) {
    energy.0 -= content.cards[piles.hand[slot]].cost;
}

#[committer(on = Cast(Effect::TurnStart, ..))]
fn refill(energy: &mut Energy) {
    energy.0 = ENERGY;
}
