//! Serves a duel on this machine, or joins one.

use std::{io, process::ExitCode};

use cards::{
    data::Content,
    duel::{self, Client, Host},
};
use clap::Parser;

/// Two players, each with one of each card, over WebSockets on 127.0.0.1.
#[derive(Parser)]
#[command(name = "duel", version)]
enum Command {
    /// Runs the server, and prints its port
    Serve {
        /// Decides the order of the cards; random by default
        #[arg(long)]
        seed: Option<u64>,
    },
    /// Takes a seat, or takes it again after a lost connection
    Join {
        /// The port that the server has printed
        port: u16,
        /// 0 or 1
        #[arg(value_parser = clap::value_parser!(u8).range(..2))]
        seat: u8,
    },
}

fn run(command: &Command, content: &Content) -> duel::Result<()> {
    match *command {
        Command::Serve { seed } => {
            let host = Host::new(content, seed.unwrap_or_else(|| fastrand::u64(..)))?;
            println!("Listening. Join with `duel join {} 0`, and likewise for seat 1.", host.port()?);
            host.run(|| false).map(drop)
        }
        Command::Join { port, seat } => {
            duel::play(&mut Client::join(port, seat)?, content, io::stdin().lock(), io::stdout())
        }
    }
}

fn main() -> ExitCode {
    let Err(error) = run(&Command::parse(), &Content::load()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
