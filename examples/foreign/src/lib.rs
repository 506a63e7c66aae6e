//! The dungeon as a C library. `csharp/` and `c/` have a host each.

#![forbid(unsafe_code)]

use cascade::{Simulation, ffi::Export};
use examples::dungeon::{FileError, Game, Level, Source, rules::Dungeon};

/// Spawns a level from the text of its map.
fn start(map: String) -> Result<Simulation, FileError> {
    Ok(Game::new(&Level::parse(&Source::new("the map", &map))?).simulation().fork())
}

cascade::export!(Export::new(Dungeon).create(start));
