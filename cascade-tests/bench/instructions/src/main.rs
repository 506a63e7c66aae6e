//! Plays cases in cascade alone, for `scripts/instructions.sh` to count their instructions.

mod cases;
mod copies;
mod minimal;
mod play;
mod steps;

use std::{env, process::ExitCode};

const USAGE: &str = "usage: check [CASE_PREFIX]... | play CASE";

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let result = match args.split_first() {
        Some((command, prefixes)) if command == "check" => check(prefixes),
        Some((command, [name])) if command == "play" => play(name),
        _ => Err(USAGE.to_owned()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

/// Compares the selected cases with their references, and prints their names. This is apart from `play`
/// because the references are slow under callgrind.
fn check(prefixes: &[String]) -> Result<(), String> {
    let cases = cases::starting_with(prefixes);
    if let Some(unknown) = prefixes.iter().find(|&prefix| !cases.iter().any(|case| case.name.starts_with(prefix))) {
        return Err(format!("no case starts with `{unknown}`"));
    }
    for case in cases {
        if !case.player.agrees_with_reference() {
            return Err(format!("{}: cascade published other changes than the reference", case.name));
        }
        println!("{}", case.name);
    }
    Ok(())
}

/// Plays one case, and prints how many ticks and inputs were counted.
fn play(name: &str) -> Result<(), String> {
    let case = cases::starting_with(&[name.to_owned()]).into_iter().find(|case| case.name == name);
    let counted = case.ok_or_else(|| format!("there is no case `{name}`"))?.player.play();
    println!("{} {}", counted.ticks, counted.inputs);
    Ok(())
}
