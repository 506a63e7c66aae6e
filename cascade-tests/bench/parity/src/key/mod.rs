//! Look-ups by a unique key.
//!
//! An entity has a key and a constant worth. A tick gives some entities a fresh key, and then finds
//! 10,000 keys, of which one in ten is nobody's. The answer is the holder's worth, or 0.

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod floor;

use std::collections::BTreeMap;

use fastrand::Rng;
#[cfg(feature = "peers")]
use workloads::Entrant;
use workloads::{Case, Checksum, Engine, Workload};

use crate::{ENTITIES, Request, Urn, record_answer};

const QUESTIONS: usize = 10_000;

pub struct Key;

impl Workload for Key {
    const NAME: &'static str = "key";
    /// Each entity's key and worth.
    type Setup = Vec<(u64, u32)>;
    type Input = Request<u64>;
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        vec![case("100k/still", 0), case("100k/1k", 1_000)]
    }
}

#[cfg(feature = "peers")]
pub fn peers() -> Vec<Entrant<Key>> {
    vec![Entrant::of::<floor::Peer>("floor"), Entrant::of::<bevy::Peer>("bevy")]
}

fn case(name: &'static str, changes: usize) -> Case<Key> {
    let (mut rng, mut urn, mut issued) = (Rng::with_seed(8), Urn::new(), 0_u64);
    // A bijection of a counter, so no key comes twice.
    let mut fresh_key = move || {
        issued += 1;
        let spread = issued.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        spread ^ (spread >> 29)
    };
    let mut keys: Vec<_> = (0..ENTITIES).map(|_| fresh_key()).collect();
    let setup = keys.iter().map(|&key| (key, rng.u32(1..))).collect();
    let next_inputs = Box::new(move || {
        let (mut requests, mut retired) = (Vec::new(), Vec::new());
        for &entity in urn.draw(changes, &mut rng) {
            let key = fresh_key();
            retired.push(std::mem::replace(&mut keys[entity as usize], key));
            requests.push(Request::Change(entity, key));
        }
        for _ in 0..QUESTIONS {
            // The keys just given up are the misses that catch a stale index.
            let key = match rng.u32(..10) {
                0 => retired.pop().unwrap_or_else(&mut fresh_key),
                _ => keys[rng.u32(..ENTITIES) as usize],
            };
            requests.push(Request::Find(key));
        }
        requests
    });
    Case { name, setup, ticks_per_round: 20, next_inputs }
}

#[inline]
pub fn record(entity: u32, key: u64, sum: &mut Checksum) {
    crate::record(0, entity, key as u32, sum);
}

pub struct Reference {
    keys: Vec<u64>,
    worths: BTreeMap<u64, u32>,
}

impl Engine<Key> for Reference {
    fn new(entities: &Vec<(u64, u32)>) -> Self {
        Self { keys: entities.iter().map(|entity| entity.0).collect(), worths: entities.iter().copied().collect() }
    }

    fn tick(&mut self, requests: &[Request<u64>]) -> Checksum {
        let ((changes, questions), mut sum) = (Request::split(requests), Checksum::default());
        for (entity, key) in changes {
            let previous = std::mem::replace(&mut self.keys[entity as usize], key);
            let worth = self.worths.remove(&previous).expect("every key is listed");
            self.worths.insert(key, worth);
            record(entity, key, &mut sum);
        }
        for (question, key) in questions {
            record_answer(question, self.worths.get(&key).copied().unwrap_or(0), &mut sum);
        }
        sum
    }
}
