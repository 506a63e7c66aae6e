//! Times `chain/100k/1k` from Rust. Given `prepare`, it writes the bindings and the inputs for the host in C#.

use std::{error::Error, fs, time::Instant};

use foreign::chain::Entry;
use workloads::{Checksum, Engine};

/// `Program.cs` has the same numbers. Only the last pass over the inputs is timed, since .NET takes about a second to
/// optimise the host.
const PASSES: usize = 5;
const ROUNDS: usize = 45;
const TICKS_PER_ROUND: usize = 200;

fn main() -> Result<(), Box<dyn Error>> {
    let mut case = foreign::case();
    let ticks = Vec::from_iter((0..ROUNDS * TICKS_PER_ROUND).map(|_| (case.next_inputs)()));
    if std::env::args().nth(1).is_some_and(|argument| argument == "prepare") {
        let words = ticks.iter().flatten().flat_map(|input| [input.entity, input.request.dir as u32]);
        fs::write("inputs", Vec::from_iter(words.flat_map(u32::to_le_bytes)))?;
        return Ok(foreign::LIBRARY.write_bindings("package")?);
    }
    let (mut entry, mut sum) = (Entry::new(&case.setup), Checksum::default());
    let mut times = Vec::from_iter(ticks.chunks(TICKS_PER_ROUND).cycle().take(PASSES * ROUNDS).map(|round| {
        let start = Instant::now();
        round.iter().for_each(|inputs| sum.merge(entry.tick(inputs)));
        start.elapsed().as_secs_f64() * 1e6 / TICKS_PER_ROUND as f64
    }));
    let times = &mut times[(PASSES - 1) * ROUNDS..];
    times.sort_by(f64::total_cmp);
    println!("Rust {:.1} µs a tick; {sum:?}", times[times.len() / 2]);
    Ok(())
}
