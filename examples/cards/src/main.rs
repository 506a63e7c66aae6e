//! Plays the card battler in a terminal.

use std::process::ExitCode;

use cards::{
    data::Content,
    terminal::{self, App},
};
use clap::Parser;

/// Fights some foes with one of each card. examples/README.md lists the keys.
#[derive(Parser)]
#[command(name = "cards", version)]
struct Options {
    /// The foes, by their names in content.json
    #[arg(default_values = ["worm", "spiker", "bomb"])]
    foes: Vec<String>,
    /// Decides the order of the cards
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> ExitCode {
    let (Options { foes, seed }, content) = (Options::parse(), Content::load());
    let (deck, foes) = ((0..content.cards.len()).collect(), Vec::from_iter(foes.iter().map(String::as_str)));
    match App::new(content, deck, &foes, seed).and_then(terminal::play) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
