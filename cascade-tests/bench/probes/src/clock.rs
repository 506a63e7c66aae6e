//! Timing, in milliseconds.

use std::time::Instant;

use cpu_time::ProcessTime;

/// The result of `work`, which is dropped off the clock, and how long it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64() * 1e3)
}

/// Like [`timed`], in the processor time of this process, which a busy machine disturbs less.
pub fn cpu_timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = ProcessTime::now();
    let result = work();
    (result, start.elapsed().as_secs_f64() * 1e3)
}

/// The median of `count` samples, after one that warms up.
pub fn median(count: usize, mut sample: impl FnMut() -> f64) -> f64 {
    sample();
    percentile(&mut Vec::from_iter((0..count).map(|_| sample())), 50)
}

/// The lowest sample that `percent` of them do not exceed.
pub fn percentile(samples: &mut [f64], percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() * percent).div_ceil(100) - 1]
}
