//! A hash map into a vector.

use rustc_hash::FxHashMap;
use workloads::{Checksum, Engine};

use super::{Key, record};
use crate::{Request, record_answer};

pub struct Peer {
    keys: Vec<u64>,
    worths: Vec<u32>,
    holders: FxHashMap<u64, u32>,
}

impl Engine<Key> for Peer {
    fn new(entities: &Vec<(u64, u32)>) -> Self {
        let (keys, worths): (Vec<_>, _) = entities.iter().copied().unzip();
        Self { holders: keys.iter().copied().zip(0..).collect(), keys, worths }
    }

    fn tick(&mut self, requests: &[Request<u64>]) -> Checksum {
        let ((changes, questions), mut sum) = (Request::split(requests), Checksum::default());
        for (entity, key) in changes {
            self.holders.remove(&std::mem::replace(&mut self.keys[entity as usize], key));
            self.holders.insert(key, entity);
            record(entity, key, &mut sum);
        }
        for (question, key) in questions {
            record_answer(question, self.holders.get(&key).map_or(0, |&holder| self.worths[holder as usize]), &mut sum);
        }
        sum
    }
}
