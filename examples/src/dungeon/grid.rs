//! Cells, directions and the terrain: plain data that no rule changes.

use std::{
    fmt,
    ops::{Add, Mul},
};

use serde::{Deserialize, Serialize};

/// A place on the map: its column and its row, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell(pub i32, pub i32);

impl cascade::Point for Cell {
    const DIMENSIONS: usize = 2;

    fn coordinates(&self) -> [f64; 3] {
        [self.0.into(), self.1.into(), 0.0]
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.0, self.1)
    }
}

/// So many cells to the east, and so many to the south.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Offset(pub i32, pub i32);

impl Offset {
    /// No distance.
    pub const ZERO: Self = Self(0, 0);
    /// One cell up.
    pub const NORTH: Self = Self(0, -1);
    /// One cell to the right.
    pub const EAST: Self = Self(1, 0);
    /// One cell down.
    pub const SOUTH: Self = Self(0, 1);
    /// One cell to the left.
    pub const WEST: Self = Self(-1, 0);
}

impl Add<Offset> for Cell {
    type Output = Self;

    fn add(self, offset: Offset) -> Self {
        Self(self.0 + offset.0, self.1 + offset.1)
    }
}

impl Add for Offset {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Mul<i32> for Offset {
    type Output = Self;

    fn mul(self, factor: i32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

/// What a cell is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tile {
    /// Nobody can enter it.
    Wall,
    /// Plain ground.
    Floor,
    /// A creature that dashes or slides onto it keeps its speed.
    Ice,
    /// It pushes a creature this way.
    Slope(Offset),
}

impl Tile {
    /// Each tile, and how a map writes it.
    pub const GLYPHS: [(char, Self); 7] = [
        ('#', Self::Wall),
        ('.', Self::Floor),
        ('~', Self::Ice),
        ('^', Self::Slope(Offset::NORTH)),
        ('>', Self::Slope(Offset::EAST)),
        ('v', Self::Slope(Offset::SOUTH)),
        ('<', Self::Slope(Offset::WEST)),
    ];
}

/// The terrain. Rules take it as `Res<Map>`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Map {
    /// The tiles, top row first.
    pub rows: Vec<Vec<Tile>>,
}

impl Map {
    /// The tile at `cell`, if that is on the map.
    pub fn get(&self, cell: Cell) -> Option<Tile> {
        let index = |number: i32| usize::try_from(number).ok()?.checked_sub(1);
        self.rows.get(index(cell.1)?)?.get(index(cell.0)?).copied()
    }

    /// The tile at `cell`. Beyond the edge all is wall.
    pub fn tile(&self, cell: Cell) -> Tile {
        self.get(cell).unwrap_or(Tile::Wall)
    }
}
