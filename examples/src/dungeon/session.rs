//! A game from start to end, with the files that it reads and leaves.

use std::{
    error::Error,
    fmt::Display,
    fs::{self, File},
    io::{self, BufReader},
    path::{Path, PathBuf},
};

use cascade::{
    Inspector, SaveFormat, TickError, TickReport,
    history::{self, History, RecordedTick, Recording},
};

use super::{FileError, Game, Level, Turn, view};

const OTHER_MAP: &str = "this was made on another map: give that one as the first argument";

/// The files that a [`Session`] writes.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Outputs {
    /// Save the game at the end, as JSON if the name ends in .json
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Record each tick, for --replay
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Write an HTML page that explains each tick
    #[arg(long, value_name = "FILE")]
    pub inspect: Option<PathBuf>,
}

/// A [`Game`], and whatever watches it.
pub struct Session {
    /// Play it through the session, or the inspector misses the tick.
    pub game: Game,
    outputs: Outputs,
    recording: Option<Recording<File>>,
    inspector: Option<Inspector>,
}

impl Session {
    /// Spawns the level, or loads a save of it.
    ///
    /// # Errors
    ///
    /// If the save is damaged or of another level, or an output has no folder to go to.
    pub fn start(level: &Level, save: Option<&Path>, outputs: Outputs) -> Result<Self, FileError> {
        // Now, rather than after an hour's play.
        for path in [&outputs.save, &outputs.inspect].into_iter().flatten() {
            if path.is_dir() || !Path::new(".").join(path).parent().is_some_and(Path::is_dir) {
                return Err(about(path)("name a file in a folder that exists"));
            }
        }
        let mut game = Game::new(level);
        if let Some(path) = save {
            game.simulation_mut().load(&fs::read(path).map_err(about(path))?).map_err(about(path))?;
            check_level(&game, path)?;
        }
        let record = |path: &Path| {
            let file = File::create(path).map_err(about(path))?;
            game.simulation_mut().record(file, history::Level::Replay).map_err(about(path))
        };
        let recording = outputs.record.as_deref().map(record).transpose()?;
        let inspector = outputs.inspect.is_some().then(|| {
            let mut inspector = Inspector::new("Dungeon", game.simulation_mut());
            game.creatures().for_each(|(creature, name)| inspector.name(creature, name));
            inspector
        });
        Ok(Self { game, outputs, recording, inspector })
    }

    /// Plays the first tick, which has no commands and publishes the level. A save has had it.
    ///
    /// # Errors
    ///
    /// As for [`Game::play`].
    pub fn open(&mut self) -> Result<Option<TickReport>, TickError> {
        let start = Turn { text: "start".to_owned(), commands: Vec::new() };
        (self.game.simulation().tick_number() == 0).then(|| self.play(&start)).transpose()
    }

    /// Plays one tick.
    ///
    /// # Errors
    ///
    /// As for [`Game::play`].
    pub fn play(&mut self, turn: &Turn) -> Result<TickReport, TickError> {
        let result = self.game.play(&turn.commands);
        if let Some(inspector) = &mut self.inspector {
            inspector.record(self.game.simulation(), &result, &turn.text);
        }
        result
    }

    /// Runs the rules on a recording's inputs, and calls `show` after each tick.
    ///
    /// # Errors
    ///
    /// If the recording is damaged or of another level, or a tick turns out otherwise than it did.
    pub fn replay(
        &mut self,
        path: &Path,
        mut show: impl FnMut(&Game, &RecordedTick) -> io::Result<()>,
    ) -> Result<(), Box<dyn Error>> {
        let file = File::open(path).map_err(about(path))?;
        let mut history = History::open(BufReader::new(file)).map_err(about(path))?;
        loop {
            let tick = history.replay_tick(self.game.simulation_mut());
            // First, since another map is the likely cause of any other error.
            check_level(&self.game, path)?;
            let Some(tick) = tick.map_err(about(path))? else { break };
            if let Some(inspector) = &mut self.inspector {
                inspector.record_last(self.game.simulation(), &view::inputs(&self.game, &tick));
            }
            show(&self.game, &tick)?;
        }
        if history.is_cut_off() {
            eprintln!("note: {} is cut off after its last whole tick", path.display());
        }
        Ok(())
    }

    /// Leaves the save file as it is, for a game that is not what the player asked for.
    pub fn forgo_save(&mut self) {
        self.outputs.save = None;
    }

    /// Writes the [`Outputs`].
    ///
    /// # Errors
    ///
    /// The first of them that could not be written. The others are written all the same.
    pub fn finish(mut self) -> Result<(), Box<dyn Error>> {
        let Outputs { save, record, inspect } = self.outputs;
        let saved = save.map(|path| {
            let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
            self.game.simulation_mut().save_to(path, if is_json { SaveFormat::Json } else { SaveFormat::Binary })
        });
        let recorded = self.recording.zip(record).map(|(recording, path)| recording.finish().map_err(about(&path)));
        let inspected = self.inspector.zip(inspect);
        let inspected = inspected.map(|(it, path)| fs::write(&path, it.html().to_string()).map_err(about(&path)));
        saved.transpose()?;
        recorded.transpose()?;
        inspected.transpose()?;
        Ok(())
    }
}

fn check_level(game: &Game, path: &Path) -> Result<(), FileError> {
    if game.fits_level() { Ok(()) } else { Err(about(path)(OTHER_MAP)) }
}

/// Gives an error the name of its file.
fn about<E: Display>(path: &Path) -> impl Fn(E) -> FileError {
    move |cause| FileError { file: path.display().to_string(), line: None, cause: cause.to_string() }
}
