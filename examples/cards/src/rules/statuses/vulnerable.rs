//! Attacks on its holder gain a half. A stack lasts a turn.

use cascade::prelude::*;

use super::Gain;
use crate::{
    data::{Effect, Status},
    rules::{block::Hit, effects::Cast},
};

status!(Vulnerable: expose, wear_off);

#[modifier(Hit(_, Some(_)))]
fn expose(Hit(power, attacker): Hit, _: &Vulnerable) -> Hit {
    Hit(power * 1.5, attacker)
}

#[reducer(on = Cast(Effect::TurnEnd, ..))]
fn wear_off(_: &Vulnerable) -> Gain {
    Gain(Status::Vulnerable, -1)
}
