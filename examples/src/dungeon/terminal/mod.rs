//! The game in a terminal.
//!
//! The screen never reads the state. It is drawn from a scene that mutations keep up to date, so an
//! undo needs no code of its own there: a restore arrives as mutations too.

mod app;
mod causes;
mod draw;
mod monsters;
mod scene;

use std::{
    error::Error,
    io::{self, IsTerminal},
};

use ratatui::crossterm::event::{self, Event};

use super::Session;
pub use app::App;

/// Checks that there is a terminal to play in.
///
/// # Errors
///
/// If the input or the output is redirected.
pub fn check() -> Result<(), &'static str> {
    let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    if is_terminal { Ok(()) } else { Err("--play needs a terminal: to play without one, give a map and a script") }
}

/// Plays until the player quits, and leaves the terminal as it was.
///
/// # Errors
///
/// If the terminal or a tick fails.
pub fn play(session: &mut Session) -> Result<(), Box<dyn Error>> {
    let mut app = App::new(session)?;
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
