//! A stable merge sort for paths and schedule positions.

use super::each;

/// What is sorted by. A path's first bytes are packed, so that most comparisons take one step.
#[derive(Clone, Copy)]
pub(super) struct Key {
    words: [u128; 3],
    rest: &'static [u8],
}

impl Key {
    pub const LEAST: Self = Self::number(0);

    pub const fn number(number: u128) -> Self {
        Self { words: [number, 0, 0], rest: &[] }
    }

    pub const fn as_number(&self) -> u128 {
        self.words[0]
    }

    pub const fn path(path: &'static str) -> Self {
        let mut key = Self { words: [0; 3], rest: path.as_bytes() };
        each!(word in 0, 3 => {
            if let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ref rest @ ..] = *key.rest {
                key.words[word] = u128::from_be_bytes([a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p]);
                key.rest = rest;
            } else {
                let mut shift = 128;
                each!(byte in key.rest => {
                    shift -= 8;
                    key.words[word] |= (*byte as u128) << shift;
                });
                key.rest = &[];
                break;
            }
        });
        key
    }

    const fn is_before(&self, other: &Self) -> bool {
        let ([a, b, c], [x, y, z]) = (self.words, other.words);
        if a != x || b != y || c != z {
            return if a != x {
                a < x
            } else if b != y {
                b < y
            } else {
                c < z
            };
        }
        let (mut ours, mut theirs) = (self.rest, other.rest);
        loop {
            match (ours, theirs) {
                ([a, left @ ..], [b, right @ ..]) if *a == *b => (ours, theirs) = (left, right),
                ([a, ..], [b, ..]) => return *a < *b,
                _ => return !theirs.is_empty(),
            }
        }
    }
}

/// The caller fills `keys`, sorts, and reads the keys' positions from `order`.
pub(super) struct Sorter<'a> {
    pub keys: &'a mut [Key],
    pub order: &'a mut [u32],
    pub spare: &'a mut [u32],
}

impl Sorter<'_> {
    pub const fn sort(&mut self, len: usize) {
        each!(position in 0, len => { self.order[position] = position as u32 });
        self.merge_sort(len);
    }

    /// Sorts the first `len` of `order` as it stands, which is quicker the more of it is sorted.
    pub const fn merge_sort(&mut self, len: usize) {
        loop {
            let (mut start, mut merges) = (0, 0);
            while start < len {
                let middle = self.end_of_run(start, len);
                if start == 0 && middle == len {
                    return;
                }
                let end = self.end_of_run(middle, len);
                self.merge(start, middle, end);
                (start, merges) = (end, merges + 1);
            }
            std::mem::swap(&mut self.order, &mut self.spare);
            if merges <= 1 {
                return;
            }
        }
    }

    const fn end_of_run(&self, start: usize, len: usize) -> usize {
        let mut end = start + 1;
        while end < len && !self.keys[self.order[end] as usize].is_before(&self.keys[self.order[end - 1] as usize]) {
            end += 1;
        }
        if end < len { end } else { len }
    }

    const fn merge(&mut self, start: usize, middle: usize, end: usize) {
        let (mut left, mut right) = (start, middle);
        each!(to in start, end => {
            let take_right = left == middle
                || (right < end
                    && self.keys[self.order[right] as usize].is_before(&self.keys[self.order[left] as usize]));
            if take_right {
                (self.spare[to], right) = (self.order[right], right + 1);
            } else {
                (self.spare[to], left) = (self.order[left], left + 1);
            }
        });
    }
}
