//! Two recordings of the dungeon, which differ from tick 3 on.

use std::io::Cursor;

use cascade::{Inspector, history};
use examples::dungeon::{Game, Level, Script, Source};

use crate::Outcome;

fn recording(level: &Level, last: &str) -> Outcome<Cursor<Vec<u8>>> {
    let script = Script::parse(&Source::new("script", &format!("wait\nmove north\nwait\n{last}\nwait")), level)?;
    let mut game = Game::new(level);
    let recording = game.simulation_mut().record(Vec::new(), history::Level::Replay)?;
    script.turns.iter().try_for_each(|turn| game.play(&turn.commands).map(drop))?;
    Ok(Cursor::new(recording.finish()?))
}

pub fn compared() -> Outcome<Inspector> {
    let level = Level::parse(&Source::built_in_map())?;
    let mut game = Game::new(&level);
    let mut inspector = Inspector::new("Desync", game.simulation_mut());
    game.creatures().for_each(|(creature, name)| inspector.name(creature, name));
    let recordings = [recording(&level, "move east")?, recording(&level, "move north")?];
    inspector.add_difference(game.simulation_mut(), recordings, 1, |_, _| {})?;
    Ok(inspector)
}
