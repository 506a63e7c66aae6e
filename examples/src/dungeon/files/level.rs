//! Map files: one row of glyphs a line.

use super::{FileError, Source};
use crate::dungeon::{
    grid::{Cell, Map, Tile},
    rules::{
        combat::Species,
        inventory::{Item, Pile, Stack},
    },
};

pub const SPECIES: [(char, Species); 3] = [('@', Species::Hero), ('g', Species::Goblin), ('o', Species::Orc)];
pub const ITEMS: [(char, Item); 3] = [('$', Item::Gold), ('/', Item::Sword), ('b', Item::Boots)];

/// A map, and what stands and lies on it at the start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    /// The terrain.
    pub map: Map,
    /// Each creature's name, species and cell, in reading order. The names are `hero`, `goblin1`,
    /// `goblin2`, `orc1` and so on.
    pub creatures: Vec<(String, Species, Cell)>,
    /// The items on the ground.
    pub piles: Vec<Pile>,
}

impl Level {
    /// Reads a map. Letter case, blank lines and the spaces around a row do not count.
    ///
    /// # Errors
    ///
    /// If a glyph is unknown, the rows differ in width, or there is not exactly one hero.
    pub fn parse(source: &Source) -> Result<Self, FileError> {
        let mut reader = Reader::default();
        source.for_each_line(|line| reader.add_row(line.trim()))?;
        if reader.level.map.rows.is_empty() {
            return Err(source.error("the map is empty: write one row of tiles a line, such as `#@.g#`"));
        }
        if reader.born[Species::Hero as usize] == 0 {
            return Err(source.error("the map has no hero: put one `@` on it"));
        }
        Ok(reader.level)
    }
}

#[derive(Default)]
struct Reader {
    level: Level,
    /// How many there are so far, by species.
    born: [u32; SPECIES.len()],
}

impl Reader {
    fn add_row(&mut self, line: &str) -> Result<(), String> {
        let row = i32::try_from(self.level.map.rows.len() + 1).map_err(|_| "the map has too many rows")?;
        let tiles = (1..).zip(line.chars()).map(|(column, glyph)| self.place(glyph, Cell(column, row)));
        let tiles: Vec<Tile> = tiles.collect::<Result<_, _>>()?;
        if let Some(first) = self.level.map.rows.first().filter(|first| first.len() != tiles.len()) {
            let (width, expected) = (tiles.len(), first.len());
            return Err(format!("this row is {width} wide and the first is {expected}: fill the gap with `#`"));
        }
        self.level.map.rows.push(tiles);
        Ok(())
    }

    /// Notes what stands or lies at `cell`, and gives the tile under it.
    fn place(&mut self, glyph: char, cell: Cell) -> Result<Tile, String> {
        if let Some(species) = look_up(&SPECIES, glyph) {
            let name = self.name(species)?;
            self.level.creatures.push((name, species, cell));
            Ok(Tile::Floor)
        } else if let Some(item) = look_up(&ITEMS, glyph) {
            self.level.piles.push(Pile { cell, stack: Stack { item, count: 1 } });
            Ok(Tile::Floor)
        } else {
            look_up(&Tile::GLYPHS, glyph).ok_or_else(|| {
                let known = format!("{} {} {}", list(&Tile::GLYPHS), list(&SPECIES), list(&ITEMS));
                format!("unknown tile {glyph:?} in column {}: a map is made of {known}", cell.0)
            })
        }
    }

    fn name(&mut self, species: Species) -> Result<String, String> {
        self.born[species as usize] += 1;
        match (species, self.born[species as usize]) {
            (Species::Hero, 1) => Ok("hero".to_owned()),
            (Species::Hero, _) => Err("a second hero: a map has only one `@`".to_owned()),
            (Species::Goblin, number) => Ok(format!("goblin{number}")),
            (Species::Orc, number) => Ok(format!("orc{number}")),
        }
    }
}

fn look_up<T: Copy>(table: &[(char, T)], wanted: char) -> Option<T> {
    table.iter().find(|(glyph, _)| glyph.eq_ignore_ascii_case(&wanted)).map(|&(_, value)| value)
}

fn list<T>(table: &[(char, T)]) -> String {
    table.iter().map(|(glyph, _)| glyph.to_string()).collect::<Vec<_>>().join(" ")
}
