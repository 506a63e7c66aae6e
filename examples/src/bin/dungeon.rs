//! Plays a map from a script, a recording or the keyboard.

use std::{
    error::Error,
    fmt::Display,
    io::{self, Write},
    path::{self, PathBuf},
    process::ExitCode,
};

use clap::Parser;
use examples::dungeon::{Level, Outputs, Script, Session, Source, terminal, view};

/// Plays a script on a dungeon map, and prints the board and each tick's mutations.
///
/// Without arguments it plays a built-in map and script. examples/README.md describes both formats.
#[derive(Parser)]
#[command(name = "dungeon", version)]
struct Options {
    /// A text file with one row of tiles a line
    #[arg(requires = "player")]
    map: Option<PathBuf>,
    /// A text file with one tick's commands a line
    #[arg(group = "player")]
    script: Option<PathBuf>,
    /// Play in the terminal, in place of a script
    #[arg(long, group = "player")]
    play: bool,
    /// Play a recording again, in place of a script, and check each tick against it
    #[arg(long, group = "player", value_name = "FILE", conflicts_with_all = ["load", "record"])]
    replay: Option<PathBuf>,
    /// Start from a save that was made on the same map
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

impl Options {
    /// Refuses to write over another of the named files. Only a save may replace the one that was loaded.
    fn check_files(&self) -> Result<(), String> {
        let Outputs { save, record, inspect } = &self.outputs;
        let resolve = |path: &PathBuf| path.canonicalize().or_else(|_| path::absolute(path)).ok();
        for (output, others) in [(save, &[][..]), (record, &[&self.load, save]), (inspect, &[&self.load, save, record])]
        {
            let Some(output) = output else { continue };
            let mut others =
                [&self.map, &self.script, &self.replay].into_iter().chain(others.iter().copied()).flatten();
            if others.any(|other| resolve(other) == resolve(output)) {
                return Err(format!("{} is named twice, and would be overwritten: choose another", output.display()));
            }
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<(), Box<dyn Error>> {
    options.check_files()?;
    let level = Level::parse(&options.map.as_deref().map_or_else(|| Ok(Source::built_in_map()), Source::read)?)?;
    let script = match &options.script {
        Some(script) => Some(Source::read(script)?),
        None => (!options.play && options.replay.is_none()).then(Source::built_in_script),
    };
    let script = script.map(|script| Script::parse(&script, &level)).transpose()?;
    if options.play {
        terminal::check()?;
    }

    let mut session = Session::start(&level, options.load.as_deref(), options.outputs)?;
    let played = match (script, &options.replay) {
        (Some(script), _) => play(&mut session, &script),
        (None, Some(recording)) => {
            session.replay(recording, |game, tick| print(format_args!("{}\n", view::replayed(game, tick))))
        }
        (None, None) => terminal::play(&mut session),
    };
    if played.is_err() && options.replay.is_some() {
        session.forgo_save();
    }
    // Also after a failure, which is what one would inspect.
    played.and(session.finish())
}

fn play(session: &mut Session, script: &Script) -> Result<(), Box<dyn Error>> {
    match session.open()? {
        Some(report) => print(view::tick(&session.game, "start", &report))?,
        None => print(format_args!("loaded\n{}", view::board(&session.game)))?,
    }
    for turn in &script.turns {
        let report = session.play(turn)?;
        print(format_args!("\n{}", view::tick(&session.game, &turn.text, &report)))?;
    }
    Ok(())
}

/// A reader may have seen enough, as in `dungeon | head`. The game goes on, for the sake of its files.
fn print(text: impl Display) -> io::Result<()> {
    write!(io::stdout(), "{text}")
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
