//! The game in a terminal, with a preview of the chosen card, undo and a hint.

mod app;
mod draw;
mod words;

use std::{
    error::Error,
    io::{self, IsTerminal},
};

pub use app::App;
use ratatui::crossterm::event::{self, Event};

/// Plays until the player quits, and leaves the terminal as it was.
///
/// # Errors
///
/// If the input or the output is no terminal, or if the terminal or a tick fails.
pub fn play(mut app: App) -> Result<(), Box<dyn Error>> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err("the game needs a terminal, but its input or output is redirected".into());
    }
    ratatui::run(|terminal| {
        while !app.has_quit() {
            terminal.draw(|frame| app.draw(frame))?;
            if let Event::Key(key) = event::read()? {
                app.press(key)?;
            }
        }
        Ok(())
    })
}
