//! Plays a script on a map, and prints each tick.

use std::{
    error::Error,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::Parser;
use examples::dungeon::{Game, Level, Script, Source, view};

/// Plays a script on a dungeon map, and prints the board and each tick's mutations.
///
/// Without arguments it plays a built-in map and script. examples/README.md describes both formats.
#[derive(Parser)]
#[command(name = "dungeon", version)]
struct Options {
    /// A text file with one row of tiles a line
    #[arg(requires = "script")]
    map: Option<PathBuf>,
    /// A text file with one tick's commands a line
    script: Option<PathBuf>,
}

fn main() -> ExitCode {
    match play(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as in `dungeon | head`.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn play(options: &Options) -> Result<(), Box<dyn Error>> {
    let (map, script) = match (&options.map, &options.script) {
        (Some(map), Some(script)) => (Source::read(map)?, Source::read(script)?),
        _ => (Source::built_in_map(), Source::built_in_script()),
    };
    let level = Level::parse(&map)?;
    let script = Script::parse(&script, &level)?;

    let mut out = io::stdout().lock();
    let mut game = Game::new(&level);
    // The first tick has no commands, and publishes what the level starts with.
    let report = game.play(&[])?;
    write!(out, "{}", view::tick(&game, "start", &report))?;
    for turn in &script.turns {
        let report = game.play(&turn.commands)?;
        write!(out, "\n{}", view::tick(&game, &turn.text, &report))?;
    }
    Ok(())
}
