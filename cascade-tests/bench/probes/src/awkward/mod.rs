//! Shapes of input that make a tick do much more work than it has inputs, each at two sizes.

mod faults;
mod runaways;
mod shipped;

use cascade::{OnFailure, TickOptions, prelude::*};

use crate::{clock::cpu_timed, process, table::figure};

/// Makes a [`process::Case`] of a label, a size, and a function that gives the milliseconds at any size.
macro_rules! case {
    ($label:literal, $size:expr, $run:expr) => {
        ($label, || $crate::awkward::at_two_sizes($size, $run))
    };
}
use case;

pub fn run() {
    process::table_of_children(
        "Processor time until the tick has committed, under the default guardrails",
        &["size", "ms", "ms at a tenth", "ratio", "peak MB", "in bounds"],
        &[faults::CASES, shipped::CASES, runaways::CASES].concat(),
    );
}

/// A case is in bounds under 5 s and 2 GB, and under 15 times as long as at a tenth of its size.
fn at_two_sizes(size: u32, run: fn(u32) -> f64) -> Vec<String> {
    let [small, large] = [size / 10, size].map(run);
    let is_within = large < 5_000.0 && large < 15.0 * small && process::peak_bytes().is_none_or(|bytes| bytes < 2e9);
    let verdict = if is_within { "yes" } else { "NO" }.to_owned();
    vec![size.to_string(), figure(large), figure(small), figure(large / small), process::peak_megabytes(), verdict]
}

/// Commits a tick that must blame this many roots, and gives its milliseconds.
fn isolate(sim: &mut Simulation, culprits: u32) -> f64 {
    let options = TickOptions::new().on_failure(OnFailure::Isolate);
    let (report, ms) = cpu_timed(|| sim.tick_with(&options).unwrap());
    assert_eq!(report.failures.iter().map(|failure| failure.blamed().len()).sum::<usize>(), culprits as usize);
    ms
}
