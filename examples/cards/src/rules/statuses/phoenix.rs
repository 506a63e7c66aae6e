//! Instead of dying, its holder spends a stack and comes back with half its health.

use cascade::prelude::*;

use super::Gain;
use crate::{
    data::Status,
    rules::health::{Dying, Rescue},
};

status!(Phoenix: rise);

#[modifier(Dying)]
fn rise(me: Entity, _: &Phoenix, gain: Emit<Gain>, rescue: Emit<Rescue>) -> Option<Dying> {
    gain.emit(me, Gain(Status::Phoenix, -1));
    rescue.emit(me, Rescue(50));
    None
}
