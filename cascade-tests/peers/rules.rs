//! Rules that are compiled twice, as the crates `client` and `server`.

use cascade::prelude::*;
use cascade_tests::Note;

cascade::register!(attack, roll, Idle);

/// No rule uses it.
#[output]
pub struct Idle;

/// Notes a random number.
#[reducer(each_tick)]
pub fn attack(player: Entity, mut rng: Rng, out: Publish<Note>) {
    out.publish(player, Note(format!("attack {}", rng.below(u32::MAX))));
}

#[reducer(each_tick)]
fn roll(player: Entity, mut rng: Rng, out: Publish<Note>) {
    out.publish(player, Note(format!("roll {}", rng.below(u32::MAX))));
}
