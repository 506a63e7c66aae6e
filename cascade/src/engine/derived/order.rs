//! Orders the calls of a rule that reads its own output on other entities.
//!
//! At first, every value that a change can reach is *unsettled*. A call *waits* for the unsettled values that it read
//! last time, and the first calls, by slot, that wait for nothing make a *wave*. A call may read other values this time.
//! If any of them is unsettled, the call's result is discarded, and the call waits again.

use hashbrown::HashSet;

use crate::{
    base::Bitset,
    world::{Key, Readers, Tag},
};

/// Loops aside, a wave has at most this many slots, so that its values are still in the cache when they are written and next read.
const MOST_SLOTS: usize = 1024;

/// Marks a call whose last result was discarded.
const DISCARDED: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Waves {
    unsettled: Bitset,
    /// By slot, how many of the call's reads are of unsettled values, and the bit [`DISCARDED`]. All 0 between updates.
    waits: Vec<u32>,
    /// The slots that wait for nothing, and are not in the running wave.
    ready: Bitset,
    /// The slots of the running wave whose results stand, or that need no call.
    settled: Vec<u32>,
    /// Kept for its capacity.
    reached: Vec<u32>,
}

impl Waves {
    /// Marks as unsettled every value that the `dirty` calls can reach.
    pub fn begin(&mut self, dirty: &Bitset, readers: &Readers, slots: usize) {
        self.waits.resize(self.waits.len().max(slots), 0);
        for slot in dirty.iter_from(0) {
            self.unsettled.insert(slot);
            self.ready.insert(slot);
            self.reached.push(slot);
        }
        let mut next = 0;
        while next < self.reached.len() {
            let batch = next..self.reached.len().min(next + super::MOST_CALLS as usize);
            next = batch.end;
            self.reached[batch.clone()].iter().for_each(|&slot| readers.prefetch(Tag::OWN.value(slot)));
            for position in batch {
                for reader in readers.of(Tag::OWN.value(self.reached[position])) {
                    self.waits[reader as usize] += 1;
                    if self.unsettled.insert(reader) { self.reached.push(reader) } else { self.ready.remove(reader) }
                }
            }
        }
        self.reached.clear();
    }

    /// Moves the next wave's calls from `dirty` to `wave`. Returns whether there is a next wave, which may be empty.
    pub fn next(&mut self, dirty: &mut Bitset, wave: &mut Vec<u32>) -> bool {
        self.ready.move_to(wave, MOST_SLOTS);
        if wave.is_empty() {
            // Any waits left form a loop. Dirty calls still run, as they may no longer read what they wait for.
            dirty.move_to(wave, usize::MAX);
            return !wave.is_empty();
        }
        let is_clean = |&mut slot: &mut u32| !dirty.contains(slot) && self.waits[slot as usize] != DISCARDED;
        self.settled.extend(wave.extract_if(.., is_clean));
        wave.iter().for_each(|&slot| dirty.remove(slot));
        true
    }

    /// Takes what the call for `slot` has read, and tells whether its result stands.
    #[inline]
    pub fn judge(&mut self, slot: u32, keys: &[Key]) -> bool {
        let waits = keys.iter().filter(|&&key| self.is_awaited(key)).count() as u32;
        self.waits[slot as usize] = if waits == 0 { 0 } else { waits | DISCARDED };
        if waits == 0 {
            self.settled.push(slot);
        }
        waits == 0
    }

    #[inline]
    fn is_awaited(&self, key: Key) -> bool {
        key.own_slot().map_or(key == Key::ALL_OF_OWN, |slot| self.unsettled.contains(slot))
    }

    /// Settles the wave's slots once its results have been written, and readies the calls that waited only for them.
    pub fn end_wave(&mut self, readers: &Readers) {
        for slot in self.settled.drain(..) {
            self.unsettled.remove(slot);
            for reader in readers.of(Tag::OWN.value(slot)) {
                self.waits[reader as usize] -= 1;
                if self.waits[reader as usize] & !DISCARDED == 0 {
                    self.ready.insert(reader);
                }
            }
        }
    }

    /// The loops that are left after the last wave. Each is a list of slots, in which each slot's call reads the next.
    pub fn loops(&self, readers: &Readers) -> Vec<Vec<u32>> {
        let (mut loops, mut visited) = (Vec::new(), HashSet::new());
        let awaited = |slot: u32| readers.keys_of(slot).find(|&key| self.is_awaited(key))?.own_slot();
        for start in self.unsettled.iter_from(0) {
            let (mut path, mut at) = (Vec::new(), start);
            while visited.insert(at) {
                path.push(at);
                at = awaited(at).unwrap_or(at);
            }
            loops.extend(path.iter().position(|&slot| slot == at).map(|first| path.split_off(first)));
        }
        loops
    }

    /// Forgets an update that has stopped.
    pub fn clear(&mut self) {
        self.unsettled.iter_from(0).for_each(|slot| self.waits[slot as usize] = 0);
        self.unsettled.clear();
        self.ready.clear();
        self.settled.clear();
    }
}
