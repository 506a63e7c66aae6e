//! Workloads on the home ground of a plain ECS: rules that run every tick, queries, look-ups and
//! spawning.
//!
//! Each module has the workload's arithmetic, its cases, a plain reference, and `peers()`: Bevy and
//! the floor. Where a workload asks questions, the answers go into the checksum beside the changes.

pub mod each_tick;
pub mod key;
pub mod query;
pub mod radius;
pub mod spawn;

use std::iter;

use workloads::Checksum;

/// How many entities every case has.
const ENTITIES: u32 = 100_000;

#[cfg(feature = "peers")]
type Handles = handles::Handles<bevy_ecs::entity::Entity>;

/// An input of a workload that changes its state and then asks about it.
#[derive(Clone, Copy, Debug)]
pub enum Request<K> {
    /// Gives an entity a key or a position that differs from its last.
    Change(u32, K),
    Find(K),
}

impl<K: Copy> Request<K> {
    /// A tick's changes, at most one for each entity, and then its questions, numbered from 0.
    #[inline]
    pub fn split(requests: &[Self]) -> (impl Iterator<Item = (u32, K)>, impl Iterator<Item = (u32, K)>) {
        let (changes, questions) = requests.split_at(requests.partition_point(|it| matches!(it, Self::Change(..))));
        let changes = changes.iter().filter_map(|request| match *request {
            Self::Change(entity, key) => Some((entity, key)),
            Self::Find(_) => None,
        });
        let questions = questions.iter().map(|&(Self::Change(_, key) | Self::Find(key))| key);
        (changes, iter::zip(0.., questions))
    }
}

/// Adds the answer to the `question`th question of a tick.
#[inline]
pub fn record_answer(question: u32, answer: u32, sum: &mut Checksum) {
    record(u32::MAX, question, answer, sum);
}

/// Adds the new `value` of an entity's `output`.
#[inline]
fn record(output: u32, entity: u32, value: u32, sum: &mut Checksum) {
    workloads::wide::record(output, entity, value, sum);
}

/// Draws distinct entities.
struct Urn(Vec<u32>);

impl Urn {
    fn new() -> Self {
        Self((0..ENTITIES).collect())
    }

    fn draw(&mut self, count: usize, rng: &mut fastrand::Rng) -> &[u32] {
        for drawn in 0..count {
            self.0.swap(drawn, rng.u32(drawn as u32..ENTITIES) as usize);
        }
        &self.0[..count]
    }
}
