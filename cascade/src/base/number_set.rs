//! A set of the numbers of a schema's types or tasks.

use std::{iter, mem, ops::Range};

use super::ones;

/// Unlike a [`Bitset`](super::Bitset) it has a fixed, short range, and so needs no summary.
pub(crate) struct NumberSet {
    words: Box<[u64]>,
    /// All the members are in these words.
    used: Range<u32>,
}

super::clone_fields!([] NumberSet: words, used);

#[allow(clippy::reversed_empty_ranges, reason = "any word widens it to just that word")]
const UNUSED: Range<u32> = u32::MAX..0;

/// Some numbers of one word.
#[derive(Clone, Copy, Default)]
pub(crate) struct Numbers {
    pub word: u32,
    pub bits: u64,
}

impl Numbers {
    #[inline]
    pub fn of(number: u32) -> Self {
        Self { word: number / 64, bits: 1 << (number % 64) }
    }

    /// Groups `numbers` by word, into as few `Numbers` as possible.
    pub fn pack(mut numbers: Vec<u32>) -> Vec<Self> {
        numbers.sort_unstable();
        let words = numbers.chunk_by(|a, b| a / 64 == b / 64);
        words
            .map(|word| Self { word: word[0] / 64, bits: word.iter().fold(0, |bits, n| bits | 1 << (n % 64)) })
            .collect()
    }
}

impl NumberSet {
    /// An empty set for the numbers up to `last`.
    pub fn new(last: usize) -> Self {
        Self { words: vec![0; last / 64 + 1].into(), used: UNUSED }
    }

    /// Whether nothing has been added since it was last emptied.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.used.end == 0
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.words[number as usize / 64] >> (number % 64) & 1 == 1
    }

    /// How many numbers from `number` on are not members, up to the end of its word.
    #[inline]
    pub fn gap_from(&self, number: u32) -> u32 {
        (!self.words[number as usize / 64] >> (number % 64)).trailing_ones()
    }

    /// Tells whether `number` is new.
    #[inline]
    pub fn insert(&mut self, number: u32) -> bool {
        let is_new = !self.contains(number);
        if is_new {
            self.insert_all(Numbers::of(number));
        }
        is_new
    }

    #[inline]
    pub fn insert_all(&mut self, Numbers { word, bits }: Numbers) {
        self.words[word as usize] |= bits;
        self.used = self.used.start.min(word)..self.used.end.max(word + 1);
    }

    #[inline]
    pub fn remove(&mut self, number: u32) {
        self.words[number as usize / 64] &= !(1 << (number % 64));
    }

    /// Takes out the least member that is not below `number`.
    #[inline(always)]
    pub fn take_from(&mut self, number: u32) -> Option<u32> {
        let word = &mut self.words[number as usize / 64];
        let near = *word >> (number % 64);
        if near == 0 {
            return if number / 64 + 1 < self.used.end { self.take_from_word(number / 64 + 1) } else { None };
        }
        let member = number + near.trailing_zeros();
        *word ^= 1 << (member % 64);
        Some(member)
    }

    #[inline(never)]
    fn take_from_word(&mut self, first: u32) -> Option<u32> {
        let word = (first.max(self.used.start)..self.used.end).find(|&word| self.words[word as usize] != 0)?;
        let bits = &mut self.words[word as usize];
        let member = word * 64 + bits.trailing_zeros();
        *bits &= *bits - 1;
        Some(member)
    }

    /// Records that the set is empty, once the caller has taken out every member.
    #[inline]
    pub fn mark_empty(&mut self) {
        debug_assert!(self.iter().next().is_none());
        self.used = UNUSED;
    }

    /// Whether it has a member in `range`.
    pub fn has_any(&self, range: Range<u32>) -> bool {
        self.in_words(range.start / 64..range.end.div_ceil(64)).any(|member| range.contains(&member))
    }

    /// The members, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.in_words(self.used.clone())
    }

    #[inline]
    fn in_words(&self, mut words: Range<u32>) -> impl Iterator<Item = u32> {
        let mut left = Numbers::default();
        iter::from_fn(move || {
            while left.bits == 0 {
                left = words.next().map(|word| Numbers { word, bits: self.words[word as usize] })?;
            }
            let lowest = left.bits.trailing_zeros();
            left.bits &= left.bits - 1;
            Some(left.word * 64 + lowest)
        })
    }

    /// Empties the set, and passes its members to `visit` in order.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(u32)) {
        if self.is_empty() {
            return;
        }
        for word in mem::replace(&mut self.used, UNUSED) {
            ones(mem::take(&mut self.words[word as usize])).for_each(|bit| visit(word * 64 + bit));
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.drain(|_| {});
    }
}
