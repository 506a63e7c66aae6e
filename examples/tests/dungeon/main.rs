//! Tests of the dungeon: its rules through the library, and its files through the binary.

mod binary;
mod combat;
mod files;
mod inventory;
mod movement;
mod physics;
mod session;
mod terminal;

use cascade::{Event, Output, TickReport};
use examples::dungeon::{Game, Level, Script, Source, view};

/// A game whose start has been published, played in the words of a script.
struct Play {
    level: Level,
    game: Game,
}

impl Play {
    fn on(map: &str) -> Self {
        let level = Level::parse(&Source::new("map", map)).unwrap();
        let mut game = Game::new(&level);
        game.play(&[]).unwrap();
        Self { level, game }
    }

    /// Plays a tick for each line, and gives the last report.
    fn run(&mut self, script: &str) -> TickReport {
        let script = Script::parse(&Source::new("script", script), &self.level).unwrap();
        script.turns.iter().map(|turn| self.game.play(&turn.commands).unwrap()).last().unwrap()
    }

    fn board(&self) -> String {
        view::board(&self.game).to_string().trim_end().to_owned()
    }

    fn get<S: Output + Clone>(&self, name: &str) -> Option<S> {
        let index = self.level.creatures.iter().position(|creature| creature.0 == name).unwrap();
        self.game.simulation().get(self.game.creature(index)).cloned()
    }

    fn events<E: Event>(&self) -> Vec<(&str, &E)> {
        self.game.simulation().events().map(|(entity, event)| (self.game.name(entity).unwrap(), event)).collect()
    }
}

/// The board after playing `script` on `map`.
fn board_after(map: &str, script: &str) -> String {
    let mut play = Play::on(map);
    play.run(script);
    play.board()
}
