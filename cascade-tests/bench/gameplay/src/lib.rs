//! Rule workloads shaped like a game's own code: enum payloads, exceptions, vetoes and rare outputs.
//!
//! Each module has the workload's rules and arithmetic, its cases, a plain reference, and `peers()`:
//! Bevy and the floor.

pub mod abilities;
pub mod shop;

#[cfg(feature = "peers")]
mod peers;

use fastrand::Rng;
use workloads::{Checksum, wide::record};

/// One entity in this many holds each rare output.
const RARITY: u32 = 100;

/// `count` distinct entities in random order, moved to the front of `pool`.
fn draw<'a>(pool: &'a mut [u32], count: usize, rng: &mut Rng) -> &'a [u32] {
    for drawn in 0..count {
        pool.swap(drawn, rng.u32(drawn as u32..pool.len() as u32) as usize);
    }
    &pool[..count]
}

/// An output, or an event, that goes into the checksum.
pub trait Published: Copy + PartialEq {
    /// Tells the types of one workload apart.
    const ID: u32;

    fn bits(self) -> u32;

    #[inline]
    fn record(self, entity: u32, sum: &mut Checksum) {
        record(Self::ID, entity, self.bits(), sum);
    }

    /// Stores `next`, and records it if it is a change.
    #[inline]
    fn set(&mut self, next: Self, entity: u32, sum: &mut Checksum) {
        if std::mem::replace(self, next) != next {
            next.record(entity, sum);
        }
    }
}

/// An output that comes and goes. Its removal is recorded too.
impl<T: Published> Published for Option<T> {
    const ID: u32 = T::ID;

    #[inline]
    fn bits(self) -> u32 {
        self.map_or(u32::MAX, T::bits)
    }
}
