//! Each status is a file with its own output and rules, which no other rule knows of.
//!
//! Where several answer one blow, `priority` orders them: lifesteal, then thorns, then a bomb.

use cascade::prelude::*;

use super::effects::Cast;
use crate::data::{Anim, Effect, Status};

/// Makes its module the feature of one status, with these rules.
macro_rules! status {
    ($name:ident: $($rule:ident),+) => {
        cascade::register!(stack, $($rule),+);

        /// The unit's stacks of this status. A unit with none lacks the output, so the status's rules skip it.
        #[output]
        #[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name(pub i32);

        #[committer(on = super::Gain(crate::data::Status::$name, more))]
        fn stack(held: &mut Option<$name>, more: i32) {
            *held = Some($name(held.as_ref().map_or(0, |held| held.0) + more)).filter(|held| held.0 != 0);
        }
    };
}

pub mod bomb;
pub mod charm;
pub mod lifesteal;
pub mod momentum;
pub mod phoenix;
pub mod poison;
pub mod strength;
pub mod thorns;
pub mod vulnerable;
pub mod weak;

cascade::register!(apply, bomb, charm, lifesteal, momentum, phoenix, poison, strength, thorns, vulnerable, weak);

/// The unit gains these stacks, or loses them if they are negative.
#[fact(bag)]
pub struct Gain(pub Status, pub i32);

#[reducer(on = Cast(Effect::Apply(status, stacks), ..))]
fn apply(me: Entity, status: Status, stacks: i32, show: Publish<Anim>) -> Gain {
    show.publish(me, Anim::Status(status, stacks));
    Gain(status, stacks)
}
