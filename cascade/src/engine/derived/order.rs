//! Orders the calls of a rule that reads its own output on other entities.
//!
//! All that a change can reach is *unsettled* at first. A call *waits* for the unsettled values that it read last time,
//! and the calls that wait for nothing make a *wave*. A call may read other values this time. If one of those is
//! unsettled, its result is discarded, and it waits again.

use hashbrown::HashSet;

use crate::{
    base::{Bitset, NONE},
    world::{Key, Readers, Tag},
};

#[derive(Default)]
pub(super) struct Waves {
    unsettled: Bitset,
    /// Those whose last result was discarded.
    discarded: Bitset,
    /// By slot, how many of its reads are of unsettled values. All 0 between updates.
    waits: Vec<u32>,
    /// Those that wait for nothing, and are not in the running wave.
    ready: Vec<u32>,
    /// Those of the running wave whose results stand, or that need no call.
    settled: Vec<u32>,
}

impl Waves {
    /// Finds all that the `dirty` calls can reach.
    pub fn begin(&mut self, dirty: &Bitset, readers: &Readers, slots: usize) {
        self.waits.resize(self.waits.len().max(slots), 0);
        self.ready.extend(dirty.iter_from(0).inspect(|&slot| _ = self.unsettled.insert(slot)));
        let (first_reached, mut next) = (self.ready.len(), 0);
        while let Some(&slot) = self.ready.get(next) {
            for reader in readers.of(Tag::OWN.value(slot)) {
                self.waits[reader as usize] += 1;
                if self.unsettled.insert(reader) {
                    self.ready.push(reader);
                }
            }
            next += 1;
        }
        self.ready.truncate(first_reached);
        self.ready.retain(|&slot| self.waits[slot as usize] == 0);
    }

    /// Moves the calls of the next wave from `dirty` to `wave`. Tells whether there is one, though it may have no calls.
    pub fn next(&mut self, dirty: &mut Bitset, wave: &mut Bitset) -> bool {
        if self.ready.is_empty() {
            // The waits form a loop. A dirty call may no longer read what it waits for.
            std::mem::swap(dirty, wave);
            return wave.first_from(0) != NONE;
        }
        for slot in self.ready.drain(..) {
            if dirty.contains(slot) || self.discarded.contains(slot) {
                dirty.remove(slot);
                wave.insert(slot);
            } else {
                self.settled.push(slot);
            }
        }
        true
    }

    /// Takes what the call for `slot` has read, and tells whether its result stands.
    #[inline]
    pub fn judge(&mut self, slot: u32, keys: &[Key]) -> bool {
        let waits = keys.iter().filter(|&&key| self.is_awaited(key)).count() as u32;
        self.waits[slot as usize] = waits;
        if waits == 0 {
            self.settled.push(slot);
        } else {
            self.discarded.insert(slot);
        }
        waits == 0
    }

    #[inline]
    fn is_awaited(&self, key: Key) -> bool {
        key.own_slot().map_or(key == Key::ALL_OF_OWN, |slot| self.unsettled.contains(slot))
    }

    /// The wave's results have been written.
    pub fn end_wave(&mut self, readers: &Readers) {
        for &slot in &self.settled {
            self.unsettled.remove(slot);
            self.discarded.remove(slot);
        }
        for slot in self.settled.drain(..) {
            for reader in readers.of(Tag::OWN.value(slot)) {
                self.waits[reader as usize] -= 1;
                if self.waits[reader as usize] == 0 {
                    self.ready.push(reader);
                }
            }
        }
    }

    /// After the last wave, each loop that is left: its slots, each of which reads the next.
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
        self.discarded.clear();
        self.ready.clear();
        self.settled.clear();
    }
}
