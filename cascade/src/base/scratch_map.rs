//! A map between small numbers that is emptied without clearing its memory.

use hashbrown::HashMap;

/// An array by key, and a hash table for the keys beyond it. A key without a value gives a number that is not
/// [present](super::is_present).
///
/// A cell stores its value plus `base`. Clearing the map moves `base` past every stored number.
pub(crate) struct ScratchMap {
    array: Vec<u32>,
    base: u32,
    beyond: HashMap<u32, u32>,
}

/// An array may have this many cells for each entry, or [`ALWAYS_AFFORDABLE`] in all.
const SPARSEST: usize = 64;
const ALWAYS_AFFORDABLE: usize = 4096;

impl Default for ScratchMap {
    fn default() -> Self {
        Self { array: Vec::new(), base: 1, beyond: HashMap::new() }
    }
}

/// Evaluates `$body` with a [`Cells`] of the map for the keys below `$keys`. The body is compiled twice, so that if
/// the array covers all those keys, a loop need not choose between array and hash table for each key.
macro_rules! with_cells {
    ($map:expr, $keys:expr, |$cells:ident| $body:expr) => {
        match $map.array($keys) {
            Some(mut array) => {
                let $cells = &mut array;
                $body
            }
            None => {
                let $cells = &mut $map;
                $body
            }
        }
    };
}
pub(crate) use with_cells;

pub(crate) trait Cells {
    /// The key's cell, and the `base` that is added to the value in it.
    fn cell(&mut self, key: u32) -> (&mut u32, u32);

    /// Replaces the key's value with `choose(old)`, and returns the old value.
    #[inline(always)]
    fn update(&mut self, key: u32, choose: impl FnOnce(u32) -> u32) -> u32 {
        let (stored, base) = self.cell(key);
        let old = stored.wrapping_sub(base);
        *stored = base + choose(old);
        old
    }

    #[inline(always)]
    fn replace(&mut self, key: u32, value: u32) -> u32 {
        self.update(key, |_| value)
    }
}

/// The array of a [`ScratchMap`], in a form that a loop can keep in registers.
pub(crate) struct Array<'a> {
    cells: &'a mut [u32],
    base: u32,
}

impl Cells for Array<'_> {
    #[inline(always)]
    fn cell(&mut self, key: u32) -> (&mut u32, u32) {
        (&mut self.cells[key as usize], self.base)
    }
}

impl Cells for ScratchMap {
    #[inline]
    fn cell(&mut self, key: u32) -> (&mut u32, u32) {
        (self.array.get_mut(key as usize).unwrap_or_else(|| self.beyond.entry(key).or_default()), self.base)
    }
}

impl ScratchMap {
    /// Grows the array to cover the keys below `keys`, unless it would be too sparse with `entries` entries.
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

    /// The array for the keys below `keys`, if it covers them all.
    #[inline]
    pub fn array(&mut self, keys: usize) -> Option<Array<'_>> {
        Some(Array { cells: self.array.get_mut(..keys)?, base: self.base })
    }

    #[inline]
    pub fn get(&self, key: u32) -> u32 {
        self.reader()(key)
    }

    /// `get`, in a form that a loop can keep in registers.
    #[inline]
    pub fn reader(&self) -> impl Fn(u32) -> u32 + Copy {
        #[cold]
        #[inline(never)]
        extern "C" fn find(beyond: &HashMap<u32, u32>, key: u32) -> u32 {
            beyond.get(&key).copied().unwrap_or(0)
        }
        let (array, base, beyond) = (&self.array[..], self.base, &self.beyond);
        move |key| array.get(key as usize).copied().unwrap_or_else(|| find(beyond, key)).wrapping_sub(base)
    }

    /// Empties a map whose values are all below `end`.
    #[inline]
    pub fn clear(&mut self, end: u32) {
        self.base += end;
        if self.base > 1 << 30 || !self.beyond.is_empty() {
            self.clear_memory();
        }
    }

    #[cold]
    fn clear_memory(&mut self) {
        self.beyond.clear();
        if self.base > 1 << 30 {
            self.array.fill(0);
            self.base = 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::is_present;

    /// Through the public API this would take a billion facts.
    #[test]
    fn no_entry_comes_back_when_the_base_starts_again() {
        const END: u32 = 1 << 29;
        for keys in [0, 16] {
            let mut map = ScratchMap::default();
            map.reserve(keys, 1);
            for key in 0..16 {
                assert!(!is_present(map.replace(key, END - 1)));
                assert_eq!(map.get(key), END - 1);
                assert!((0..16).all(|other| is_present(map.get(other)) == (other == key)));
                map.clear(END);
            }
        }
    }
}
