//! Measurements of cascade that have no peer, or need a process of their own. Each uses the public
//! API with default settings, checks what it has run, and prints a small table.

mod admission;
mod army;
mod awkward;
mod breadth;
mod capacity;
mod clock;
mod inputs;
mod isolation;
mod memory;
mod process;
mod rollback;
mod runaways;
mod saves;
mod slices;
mod spike;
mod table;
mod threads;
mod timers;
mod tracing;

use std::{env, process::ExitCode};

const PROBES: &[(&str, fn())] = &[
    ("runaways", runaways::run),
    ("awkward", awkward::run),
    ("spike", spike::run),
    ("capacity", capacity::run),
    ("slices", slices::run),
    ("isolation", isolation::run),
    ("inputs", inputs::run),
    ("admission", admission::run),
    ("memory", memory::run),
    ("timers", timers::run),
    ("rollback", rollback::run),
    ("saves", saves::run),
    ("breadth", breadth::run),
    ("tracing", tracing::run),
    ("threads", threads::run),
];

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let Some((_, run)) = PROBES.iter().find(|(name, _)| arguments == [*name]) else {
        eprintln!("usage: probes {}", Vec::from_iter(PROBES.iter().map(|probe| probe.0)).join(" | "));
        return ExitCode::from(2);
    };
    run();
    ExitCode::SUCCESS
}
