//! Dashing, and sliding on ice and slopes.
//!
//! Five rules each work out one force, and know nothing of each other. One batch then moves all
//! the creatures that are in motion. A creature at rest has none of these facts, and costs nothing.
//!
//! ```text
//! Dash ────┐              ┌─> Thrust ──┐
//!          │              ├─> Haste ───┤                 ┌─> Claim
//! Velocity ┼─> InMotion ──┼─> Heading ─┼─> (integrate) ──┤
//!          │              ├─> Gravity ─┤                 └─> Momentum ─> Velocity
//! a slope ─┘              └─> Inertia ─┘
//! ```

use std::{collections::HashSet, iter};

use cascade::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    inventory::{Inventory, Item},
    movement::{Claim, Position, Stepped, Teleported, Walk, obstacle},
};
use crate::dungeon::grid::{Cell, Map, Offset, Tile};

cascade::register!(dash, coast, slip, skid, thrust, haste, heading, gravity, inertia, integrate, keep_momentum);

const DASH_SPEED: i32 = 2;
/// On each axis.
const TOP_SPEED: i32 = 4;

/// How far the creature will slide in the next tick. One at rest has none.
#[output]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Velocity(pub Offset);

/// Input: run this way.
#[fact(set)]
#[derive(Serialize, Deserialize)]
pub struct Dash(pub Offset);

/// There may be three causes at once, but equal facts collapse, so each force is worked out once.
#[fact]
struct InMotion;

/// Speed from the player's input.
#[fact]
struct Thrust(i32);

/// Speed from what the creature carries.
#[fact]
struct Haste(i32);

/// Which way those two point.
#[fact]
struct Heading(Offset);

#[fact]
struct Gravity(Offset);

#[fact]
struct Inertia(Offset);

/// The velocity that is left after the move, if any.
#[fact]
struct Momentum(Option<Offset>);

#[reducer(on = Dash)]
fn dash() -> InMotion {
    InMotion
}

/// The signature is the filter: only the creatures that have a `Velocity` are called.
#[reducer(each_tick)]
fn coast(_: &Velocity) -> InMotion {
    InMotion
}

/// Runs in the tick after a creature has moved.
#[reducer(on = Mutation<Position>)]
fn slip(at: &Position, map: Res<Map>) -> Option<InMotion> {
    matches!(map.tile(at.0), Tile::Slope(_)).then_some(InMotion)
}

/// Nobody walks while in motion. A veto says so without a change to the movement feature.
#[veto(Walk)]
fn skid(motion: Option<&InMotion>) -> bool {
    motion.is_some()
}

#[reducer(on = InMotion)]
fn thrust(dashes: Facts<Dash>) -> Thrust {
    Thrust(if dashes.is_empty() { 0 } else { DASH_SPEED })
}

#[reducer(on = InMotion)]
fn haste(inventory: &Inventory) -> Haste {
    Haste(inventory.stacks().any(|stack| stack.item == Item::Boots).into())
}

#[reducer(on = InMotion)]
fn heading(dashes: Facts<Dash>) -> Heading {
    Heading(dashes.latest().map_or(Offset::ZERO, |dash| dash.0))
}

#[reducer(on = InMotion)]
fn gravity(at: &Position, map: Res<Map>) -> Gravity {
    match map.tile(at.0) {
        Tile::Slope(downhill) => Gravity(downhill),
        _ => Gravity(Offset::ZERO),
    }
}

#[reducer(on = InMotion)]
fn inertia(velocity: Option<&Velocity>) -> Inertia {
    Inertia(velocity.map_or(Offset::ZERO, |velocity| velocity.0))
}

type Body<'a> = (Entity, &'a Position, &'a Thrust, &'a Haste, &'a Heading, &'a Gravity, &'a Inertia);

/// One call moves them all, so each can stop short of where an earlier one comes to rest.
#[reduce_batch_when(Thrust, Haste, Heading, Gravity, Inertia)]
fn integrate(
    bodies: Batch<Body>,
    map: Res<Map>,
    positions: StateOf<Position>,
    claim: Emit<Claim>,
    momentum: Emit<Momentum>,
) {
    let mut landings = HashSet::new();
    for (body, &Position(start), thrust, haste, heading, gravity, inertia) in bodies {
        let Offset(east, south) = heading.0 * (thrust.0 + haste.0) + gravity.0 + inertia.0;
        let velocity = Offset(east.clamp(-TOP_SPEED, TOP_SPEED), south.clamp(-TOP_SPEED, TOP_SPEED));
        let is_open = |cell: &Cell| obstacle(*cell, &map, positions).is_none() && !landings.contains(cell);
        let landing = path(start, velocity).take_while(is_open).last();
        if let Some(cell) = landing {
            landings.insert(cell);
            claim.emit(body, Claim::Step(cell));
        }
        let glides = landing.is_some_and(|cell| cell == start + velocity && map.tile(cell) == Tile::Ice);
        momentum.emit(body, Momentum(glides.then_some(velocity)));
    }
}

/// The cells on the way: first along the row, then along the column.
fn path(start: Cell, Offset(east, south): Offset) -> impl Iterator<Item = Cell> {
    let along_row = iter::repeat_n(Offset(east.signum(), 0), east.unsigned_abs() as usize);
    let along_column = iter::repeat_n(Offset(0, south.signum()), south.unsigned_abs() as usize);
    along_row.chain(along_column).scan(start, |cell, step| {
        *cell = *cell + step;
        Some(*cell)
    })
}

/// A creature glides on only if its claim held and no teleport overruled it.
#[committer]
fn keep_momentum(
    momentum: Option<&Momentum>,
    step: Option<&Stepped>,
    teleport: Option<&Teleported>,
) -> Commit<Velocity> {
    match (momentum, step, teleport) {
        (Some(&Momentum(Some(velocity))), Some(_), None) => Commit::Set(Velocity(velocity)),
        _ => Commit::Remove,
    }
}
