//! An alarm interrupts a whole hamlet. What that costs each pawn is up to its chore.

use cascade::{
    prelude::*,
    process::{Command, Outcome},
};

use crate::labour::Pawn;

cascade::register!(ring, hide);

const TICKS_IN_HIDING: u32 = 10;

/// On a mill.
#[fact]
pub struct Alarm;

#[reducer(on = Alarm)]
fn ring(mill: Entity, pawns: StateOf<Pawn>, commands: Emit<Command>) {
    pawns.index(Pawn::BY_MILL).get(&mill).for_each(|pawn| commands.emit(pawn, Command::Interrupt));
}

/// A pawn is blocked if others have taken its place meanwhile.
#[reducer(on = Outcome::Interrupted(_) | Outcome::Blocked(_))]
fn hide(pawn: Entity, later: Later<Command>) {
    later.after(TICKS_IN_HIDING, pawn, Command::Resume);
}
