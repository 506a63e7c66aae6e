//! Workloads of values that follow from others, of which few or all change in a tick.
//!
//! Each module has the workload's arithmetic, its cases, a reference that computes everything afresh, and `peers()`.

pub mod stats;
pub mod tree;

#[cfg(feature = "peers")]
mod bevy;

/// How many entities every case has.
const ENTITIES: u32 = 100_000;

/// Gives `count` distinct entities at each call, in random order.
fn drawing(count: u32) -> impl FnMut(&mut fastrand::Rng) -> Vec<u32> {
    let mut all = Vec::from_iter(0..ENTITIES);
    move |rng| {
        (0..count).for_each(|drawn| all.swap(drawn as usize, rng.u32(drawn..ENTITIES) as usize));
        all[..count as usize].to_vec()
    }
}
