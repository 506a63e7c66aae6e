//! A small dungeon crawler.
//!
//! [`rules`] is the gameplay, and the place to start reading. The rest is its host: [`Level`] and
//! [`Script`] come from text files, [`Game`] turns commands into facts, and [`view`] turns
//! mutations into text. A [`Session`] adds saves, recordings and the inspector, and [`terminal`] a
//! player.
//!
//! ```
//! use examples::dungeon::{Game, Level, Script, Source, view};
//!
//! let level = Level::parse(&Source::new("map", "@..#"))?;
//! let script = Script::parse(&Source::new("script", "move east"), &level)?;
//! let mut game = Game::new(&level);
//! game.play(&script.turns[0].commands)?;
//! assert_eq!(view::board(&game).to_string(), ".@.#\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod files;
mod game;
pub mod grid;
pub mod rules;
mod session;
pub mod terminal;
pub mod view;

pub use files::{FileError, Level, Script, Source, Turn};
pub use game::{Action, Command, Game};
pub use session::{Outputs, Session};
