//! When its holder's turn starts, it loses 1 health a stack, and then a stack.

use cascade::prelude::*;

use super::Gain;
use crate::{
    data::{Effect, Status},
    rules::{effects::Cast, health::Wound},
};

status!(Poison: sicken);

/// The wound is in this step, so it comes before the new hand.
#[reducer(on = Cast(Effect::TurnStart, ..))]
fn sicken(poison: &Poison) -> (Wound, Gain) {
    (Wound(poison.0, None), Gain(Status::Poison, -1))
}
