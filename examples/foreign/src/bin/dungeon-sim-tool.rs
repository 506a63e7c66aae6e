//! `dungeon-sim-tool bindings FOLDER` writes the bindings. `dungeon-sim-tool play MAP SCRIPT` plays in Rust, and prints
//! the state hash after each tick, as the other hosts do.

use std::{error::Error, path::Path};

use examples::dungeon::{Game, Level, Script, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["bindings", folder] => Ok(dungeon_sim::LIBRARY.write_bindings(folder)?),
        ["play", map, script] => play(map.as_ref(), script.as_ref()),
        _ => Err("give `bindings FOLDER` or `play MAP SCRIPT`".into()),
    }
}

fn play(map: &Path, script: &Path) -> Result<(), Box<dyn Error>> {
    let level = Level::parse(&Source::read(map)?)?;
    let script = Script::parse(&Source::read(script)?, &level)?;
    let mut game = Game::new(&level);
    // The first tick publishes the level.
    for commands in [&[][..]].into_iter().chain(script.turns.iter().map(|turn| &*turn.commands)) {
        let tick = game.play(commands)?.tick;
        println!("tick {tick}: {:016x}", game.simulation_mut().state_hash()?);
    }
    Ok(())
}
