//! Instead of dying, its holder spends a stack and comes back with 30% of its health.

use cascade::prelude::*;

use super::Gain;
use crate::{
    data::Status,
    rules::health::{Dying, Rescue},
};

status!(Charm: save);

/// Before `phoenix`, which then sees no death and is kept.
#[modifier(Dying, priority = 1)]
fn save(me: Entity, _: &Charm, gain: Emit<Gain>, rescue: Emit<Rescue>) -> Option<Dying> {
    gain.emit(me, Gain(Status::Charm, -1));
    rescue.emit(me, Rescue(30));
    None
}
