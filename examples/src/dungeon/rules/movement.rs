//! Walking, teleporting and collision.
//!
//! ```text
//! Walk ─────┐                          ┌─> Stepped ────┐
//!           ├─> Claim ─> (collision) ──┼─> Teleported ─┴─> Position
//! Teleport ─┘                          └─> Blocked
//! ```

use std::collections::HashMap;

use cascade::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dungeon::grid::{Cell, Map, Offset, Tile};

cascade::register!(walk, teleport, collide, place);

/// Where a creature stands. The index finds who is at a cell, and would fail a tick that put two there.
#[output(affected_by = [Stepped, Teleported(priority = 1)], policy = priority)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(#[index(unique)] pub Cell);

/// Input: go one cell this way.
#[fact(set)]
#[derive(Serialize, Deserialize)]
pub struct Walk(pub Offset);

/// Input: go to this cell, whatever lies between.
#[fact(set)]
#[derive(Serialize, Deserialize)]
pub struct Teleport(pub Cell);

/// The creature tries to enter a cell. Any feature can move a creature by emitting this.
#[fact(set)]
#[derive(Clone, Copy)]
pub enum Claim {
    /// Over the ground. A creature may have one of these in a tick.
    Step(Cell),
    /// By teleport. A creature may have one of these too.
    Teleport(Cell),
}

/// A step found its cell free.
#[fact]
pub struct Stepped(pub Cell);

/// A teleport found its cell free.
#[fact]
pub struct Teleported(pub Cell);

/// The creature could not enter this cell.
#[event]
#[derive(Debug, PartialEq)]
pub struct Blocked(pub Cell);

impl Claim {
    fn cell(self) -> Cell {
        let (Self::Step(cell) | Self::Teleport(cell)) = self;
        cell
    }
}

/// Whether `cell` had neither a wall nor a creature when the tick began.
pub fn is_free(cell: Cell, map: &Map, positions: StateOf<Position>) -> bool {
    map.tile(cell) != Tile::Wall && positions.index(Position::BY_VALUE).get(&cell).is_none()
}

/// A join runs once however many `Walk`s there are, so a player who changes their mind takes one step.
#[reduce_when(Walk)]
fn walk(walks: Facts<Walk>, at: &Position) -> Option<Claim> {
    Some(Claim::Step(at.0 + walks.latest()?.0))
}

#[reduce_when(Teleport)]
fn teleport(teleports: Facts<Teleport>) -> Option<Claim> {
    Some(Claim::Teleport(teleports.latest()?.0))
}

/// A batch sees every claim of the tick, so a cell that two creatures want goes to neither.
#[reduce_batch_when(Claim)]
fn collide(
    creatures: Batch<(Entity, Facts<Claim>)>,
    map: Res<Map>,
    positions: StateOf<Position>,
    stepped: Emit<Stepped>,
    teleported: Emit<Teleported>,
    blocked: Publish<Blocked>,
) {
    let claims = creatures.flat_map(|(creature, claims)| claims.iter().map(move |&claim| (creature, claim)));
    let mut sole_claimants = HashMap::new();
    for (creature, claim) in claims.clone() {
        sole_claimants.entry(claim.cell()).or_insert(Some(creature)).take_if(|first| *first != creature);
    }
    for (creature, claim) in claims {
        let cell = claim.cell();
        match claim {
            _ if sole_claimants[&cell].is_none() || !is_free(cell, &map, positions) => {
                blocked.publish(creature, Blocked(cell));
            }
            Claim::Step(_) => stepped.emit(creature, Stepped(cell)),
            Claim::Teleport(_) => teleported.emit(creature, Teleported(cell)),
        }
    }
}

/// Under `policy = priority` a committer sees only the winner, so one of the two is `None`.
#[committer]
fn place(step: Option<&Stepped>, teleport: Option<&Teleported>) -> Commit<Position> {
    match (step, teleport) {
        (Some(&Stepped(cell)), _) | (_, Some(&Teleported(cell))) => Commit::Set(Position(cell)),
        (None, None) => Commit::Keep,
    }
}
