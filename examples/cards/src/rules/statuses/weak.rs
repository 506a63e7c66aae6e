//! Its holder's attacks lose a quarter. A stack lasts a turn.

use cascade::prelude::*;

use super::Gain;
use crate::{
    data::{Effect, Status},
    rules::{attacks::Attack, effects::Cast},
};

status!(Weak: soften, wear_off);

#[modifier(Attack)]
fn soften(Attack(power, target): Attack, _: &Weak) -> Attack {
    Attack(power * 0.75, target)
}

#[reducer(on = Cast(Effect::TurnEnd, ..))]
fn wear_off(_: &Weak) -> Gain {
    Gain(Status::Weak, -1)
}
