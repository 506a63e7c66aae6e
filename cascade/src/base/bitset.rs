//! A set of small numbers whose cost depends on its members, not on its range.

use crate::base::NONE;

/// Bits, and a summary that tells which of their words are not empty.
#[derive(Default)]
pub(crate) struct Bitset {
    words: Vec<u64>,
    summary: Vec<u64>,
}

super::clone_fields!([] Bitset: words, summary);

impl Bitset {
    fn grow(&mut self, word: usize) {
        self.words.resize(word + 1, 0);
        self.summary.resize(word / 64 + 1, 0);
    }

    /// Tells whether `number` is new.
    #[inline]
    pub fn insert(&mut self, number: u32) -> bool {
        let word = number as usize / 64;
        match (self.words.get_mut(word), self.summary.get_mut(word / 64)) {
            (Some(bits), Some(summary)) => {
                *summary |= 1 << (word % 64);
                std::mem::replace(bits, *bits | 1 << (number % 64)) >> (number % 64) & 1 == 0
            }
            _ => self.insert_beyond(number),
        }
    }

    #[cold]
    #[inline(never)]
    fn insert_beyond(&mut self, number: u32) -> bool {
        self.grow(number as usize / 64);
        self.insert(number)
    }

    #[inline]
    pub fn remove(&mut self, number: u32) {
        self.remove_all(number / 64, 1 << (number % 64));
    }

    /// Removes the members of one word whose bits are set in `numbers`.
    #[inline]
    pub fn remove_all(&mut self, word: u32, numbers: u64) {
        let word = word as usize;
        if let Some(bits) = self.words.get_mut(word) {
            *bits &= !numbers;
            if *bits == 0 {
                self.summary[word / 64] &= !(1 << (word % 64));
            }
        }
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.word(number / 64) >> (number % 64) & 1 == 1
    }

    /// The members among the 64 numbers from `64 * word` on, as bits.
    #[inline]
    pub fn word(&self, word: u32) -> u64 {
        self.words.get(word as usize).copied().unwrap_or(0)
    }

    /// The least member that is not below `number`, or [`NONE`].
    #[inline]
    pub fn first_from(&self, number: u32) -> u32 {
        let near = self.word(number / 64) >> (number % 64);
        if near != 0 {
            return number + near.trailing_zeros();
        }
        let word = number / 64 + 1;
        let mut unseen = u64::MAX << (word % 64);
        for group in word / 64..self.summary.len() as u32 {
            let bits = self.summary[group as usize] & unseen;
            if bits != 0 {
                let word = group * 64 + bits.trailing_zeros();
                return word * 64 + self.words[word as usize].trailing_zeros();
            }
            unseen = u64::MAX;
        }
        NONE
    }

    /// The members from `number` on, in order.
    #[inline]
    pub fn iter_from(&self, number: u32) -> impl Iterator<Item = u32> {
        let (mut word, mut bits) = (number / 64, self.word(number / 64) & u64::MAX << (number % 64));
        std::iter::from_fn(move || {
            if bits == 0 {
                word = Some(self.first_from((word + 1) * 64)).filter(|&member| member != NONE)? / 64;
                bits = self.word(word);
            }
            let lowest = bits.trailing_zeros();
            bits &= bits - 1;
            Some(word * 64 + lowest)
        })
    }

    /// Moves the least members to `list`, in order, until `list` has `most` items.
    pub fn move_to(&mut self, list: &mut Vec<u32>, most: usize) {
        for (group, summary) in self.summary.iter_mut().enumerate() {
            while *summary != 0 {
                let word = group * 64 + summary.trailing_zeros() as usize;
                let bits = &mut self.words[word];
                while *bits != 0 {
                    if list.len() == most {
                        return;
                    }
                    list.push(word as u32 * 64 + bits.trailing_zeros());
                    *bits &= *bits - 1;
                }
                *summary &= *summary - 1;
            }
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        for (group, summary) in self.summary.iter_mut().enumerate() {
            ones(std::mem::take(summary)).for_each(|word| self.words[group * 64 + word as usize] = 0);
        }
    }
}

/// The positions of the set bits, lowest first.
#[inline]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest)
    })
}
