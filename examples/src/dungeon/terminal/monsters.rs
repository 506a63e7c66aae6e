//! Plays the monsters, from what the player sees too.

use std::collections::{HashMap, VecDeque, hash_map::Entry};

use super::scene::Scene;
use crate::dungeon::{
    Action, Command, Game,
    grid::{Cell, Map, Offset, Tile},
};

/// A monster gives chase if it is at most this many steps from the hero.
const SCENT: u32 = 4;
const DIRECTIONS: [Offset; 4] = [Offset::NORTH, Offset::EAST, Offset::SOUTH, Offset::WEST];

/// Each monster near the hero's cell strikes at it, or takes a step towards it.
pub fn commands(game: &Game, scene: &Scene, hero: Cell) -> Vec<Command> {
    let steps = steps_from(hero, game.map());
    let decide = |cell: Cell| {
        let own = steps.get(&cell).filter(|&&own| own > 0)?;
        let mut nearer = DIRECTIONS.into_iter().filter(|&way| steps.get(&(cell + way)).is_some_and(|next| next < own));
        match own {
            1 => nearer.next().map(Action::Attack),
            _ => nearer.find(|&way| scene.creature_at(cell + way).is_none()).map(Action::Move),
        }
    };
    let creatures = game.creatures().enumerate();
    creatures.filter_map(|(actor, (it, _))| Some(Command { actor, action: decide(scene.cell(it)?)? })).collect()
}

/// The cells within [`SCENT`], each with its distance around the walls.
fn steps_from(start: Cell, map: &Map) -> HashMap<Cell, u32> {
    let (mut steps, mut frontier) = (HashMap::new(), VecDeque::from([(start, 0)]));
    while let Some((cell, distance)) = frontier.pop_front() {
        if let (true, Entry::Vacant(entry)) = (distance <= SCENT && map.tile(cell) != Tile::Wall, steps.entry(cell)) {
            entry.insert(distance);
            frontier.extend(DIRECTIONS.map(|way| (cell + way, distance + 1)));
        }
    }
    steps
}
