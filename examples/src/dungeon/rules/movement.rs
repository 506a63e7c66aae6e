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

/// The creature could not enter a cell.
#[event]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Blocked {
    /// The cell.
    pub at: Cell,
    /// What kept it out.
    pub by: Obstacle,
}

/// What keeps a creature out of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Obstacle {
    /// A wall, or the edge of the map.
    Wall,
    /// This creature stands there.
    Creature(Entity),
    /// The cell is free, but another creature wants it too.
    Rival,
}

impl Claim {
    fn cell(self) -> Cell {
        let (Self::Step(cell) | Self::Teleport(cell)) = self;
        cell
    }
}

/// The wall or the creature that was in `cell` when the step began.
pub fn obstacle(cell: Cell, map: &Map, positions: StateOf<Position>) -> Option<Obstacle> {
    match map.tile(cell) {
        Tile::Wall => Some(Obstacle::Wall),
        _ => positions.index(Position::BY_VALUE).get(&cell).map(Obstacle::Creature),
    }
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
        let rival = sole_claimants[&cell].is_none().then_some(Obstacle::Rival);
        match (obstacle(cell, &map, positions).or(rival), claim) {
            (Some(by), _) => blocked.publish(creature, Blocked { at: cell, by }),
            (None, Claim::Step(_)) => stepped.emit(creature, Stepped(cell)),
            (None, Claim::Teleport(_)) => teleported.emit(creature, Teleported(cell)),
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
