//! A map between small numbers that is emptied without a write.

use hashbrown::HashMap;

use super::NONE;

/// An array by key, and a hash table for the keys beyond it. A key without a value has [`NONE`].
///
/// A value is stored above `base`. Clearing moves `base` past all that is stored.
#[derive(Default)]
pub(crate) struct ScratchMap {
    array: Vec<u32>,
    base: u32,
    beyond: HashMap<u32, u32>,
}

/// An array may have this many cells for each entry, or [`ALWAYS_AFFORDABLE`] in all.
const SPARSEST: usize = 64;
const ALWAYS_AFFORDABLE: usize = 4096;

impl ScratchMap {
    /// Makes the array reach `keys`, if that is not wasteful for so many `entries`.
    #[inline]
    pub fn reserve(&mut self, keys: usize, entries: usize) {
        if keys > self.array.len() && keys <= entries.saturating_mul(SPARSEST).max(ALWAYS_AFFORDABLE) {
            self.grow(keys);
        }
    }

    #[cold]
    fn grow(&mut self, keys: usize) {
        self.array.resize(keys, 0);
        for (key, stored) in self.beyond.extract_if(|&key, _| (key as usize) < keys) {
            self.array[key as usize] = stored;
        }
    }

    #[inline]
    pub fn get(&self, key: u32) -> u32 {
        self.reader()(key)
    }

    /// `get`, in a form that a loop can keep in registers.
    #[inline]
    pub fn reader(&self) -> impl Fn(u32) -> u32 + Copy {
        #[inline(never)]
        fn find(beyond: &HashMap<u32, u32>, key: u32) -> u32 {
            beyond.get(&key).copied().unwrap_or(0)
        }
        let (array, base, beyond) = (&self.array[..], self.base, &self.beyond);
        move |key| decode(array.get(key as usize).copied().unwrap_or_else(|| find(beyond, key)), base)
    }

    /// Sets a value, and returns the old one.
    #[inline]
    pub fn replace(&mut self, key: u32, value: u32) -> u32 {
        self.writer().update(key, |_| value)
    }

    #[inline]
    pub fn writer(&mut self) -> Writer<'_> {
        Writer { array: &mut self.array, base: self.base, beyond: &mut self.beyond }
    }

    /// Empties a map whose values are all below `end`.
    #[inline]
    pub fn clear(&mut self, end: u32) {
        self.base += end;
        if self.base > 1 << 31 || !self.beyond.is_empty() {
            self.clear_memory();
        }
    }

    #[cold]
    fn clear_memory(&mut self) {
        self.beyond.clear();
        if self.base > 1 << 31 {
            self.array.fill(0);
            self.base = 0;
        }
    }
}

#[inline]
fn decode(stored: u32, base: u32) -> u32 {
    stored.saturating_sub(base).wrapping_add(NONE)
}

/// Writes to a [`ScratchMap`] from registers.
pub(crate) struct Writer<'a> {
    array: &'a mut [u32],
    base: u32,
    beyond: &'a mut HashMap<u32, u32>,
}

impl Writer<'_> {
    /// Sets the value that `choose` makes of the old one, and returns the old one.
    #[inline(always)]
    pub fn update(&mut self, key: u32, choose: impl FnOnce(u32) -> u32) -> u32 {
        #[cold]
        #[inline(never)]
        fn find(beyond: &mut HashMap<u32, u32>, key: u32) -> &mut u32 {
            beyond.entry(key).or_default()
        }
        let stored = match self.array.get_mut(key as usize) {
            Some(stored) => stored,
            None => find(self.beyond, key),
        };
        let old = decode(*stored, self.base);
        *stored = self.base + choose(old).wrapping_add(1);
        old
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Through the public API this would take two billion facts.
    #[test]
    fn no_entry_comes_back_when_the_base_starts_again() {
        const END: u32 = 1 << 29;
        for keys in [0, 16] {
            let mut map = ScratchMap::default();
            map.reserve(keys, 1);
            for key in 0..16 {
                assert_eq!(map.replace(key, END - 1), NONE);
                assert!((0..16).all(|other| map.get(other) == if other == key { END - 1 } else { NONE }));
                map.clear(END);
            }
        }
    }
}
