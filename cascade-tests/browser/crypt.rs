//! Pages from recordings of the dungeon.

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

/// A game that has played nothing, and an empty page for it.
fn stranger(level: &Level, title: &str) -> (Game, Inspector) {
    let mut game = Game::new(level);
    let mut inspector = Inspector::new(title, game.simulation_mut());
    game.creatures().for_each(|(creature, name)| inspector.name(creature, name));
    (game, inspector)
}

pub fn replayed() -> Outcome<Inspector> {
    let level = Level::parse(&Source::built_in_map())?;
    let (mut game, mut inspector) = stranger(&level, "Bug report");
    inspector.add_recording(game.simulation_mut(), recording(&level, "move north")?, 2..=3, |_, _| {})?;
    Ok(inspector)
}

/// Two recordings that differ from tick 3 on.
pub fn compared() -> Outcome<Inspector> {
    let level = Level::parse(&Source::built_in_map())?;
    let (mut game, mut inspector) = stranger(&level, "Desync");
    let recordings = [recording(&level, "move east")?, recording(&level, "move north")?];
    inspector.add_difference(game.simulation_mut(), recordings, 1, |_, _| {})?;
    Ok(inspector)
}
