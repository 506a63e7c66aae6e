//! A stable merge sort for names and schedule positions.

use super::each;
use crate::schema::{Item, key_of};

/// A sort key. A name's first bytes are packed, so that most comparisons take one step.
#[derive(Clone, Copy)]
pub(super) struct Key {
    first: u128,
    more: [u128; 2],
    rest: &'static [u8],
    /// The rule or type that has the name. It breaks ties between equal names.
    item: Option<Item<'static>>,
}

impl Key {
    pub const LEAST: Self = Self::number(0);

    pub const fn number(number: u128) -> Self {
        Self { first: number, more: [0; 2], rest: &[], item: None }
    }

    pub const fn as_number(&self) -> u128 {
        self.first
    }

    pub const fn name(name: &'static [u8], item: Option<Item<'static>>) -> Self {
        let (mut words, mut rest) = ([0; 3], name);
        each!(word in 0, 3 => {
            if let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ref tail @ ..] = *rest {
                words[word] = u128::from_be_bytes([a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p]);
                rest = tail;
            } else {
                let mut last = 0;
                while let [ref head @ .., byte] = *rest {
                    last = last >> 8 | (byte as u128) << 120;
                    rest = head;
                }
                words[word] = last;
                break;
            }
        });
        let [first, more @ ..] = words;
        Self { first, more, rest, item }
    }

    const fn is_before(&self, other: &Self) -> bool {
        if self.first != other.first {
            return self.first < other.first;
        }
        let ([a, b], [x, y]) = (self.more, other.more);
        if a != x || b != y {
            return if a != x { a < x } else { b < y };
        }
        let (mut ours, mut theirs) = (self.rest, other.rest);
        loop {
            match (ours, theirs) {
                ([a, left @ ..], [b, right @ ..]) if *a == *b => (ours, theirs) = (left, right),
                ([a, ..], [b, ..]) => return *a < *b,
                ([], []) => return is_before_namesake(self.item, other.item),
                _ => return !theirs.is_empty(),
            }
        }
    }
}

/// Orders two items that have the same name. The crate's name counts only where nothing else tells the two apart.
const fn is_before_namesake(ours: Option<Item<'static>>, theirs: Option<Item<'static>>) -> bool {
    const fn key_and_path(item: Item<'static>) -> (u64, &'static str) {
        match item {
            Item::Rule(rule) => (rule.signature_key(), rule.site.path),
            Item::Type(info) => (key_of(info.site().path_in_crate(), info.name.stable_key()), info.site().path),
            Item::Feature(_) | Item::Schema(_) => panic!("features are not sorted"),
        }
    }
    let (Some(ours), Some(theirs)) = (ours, theirs) else { return false };
    let ((ours, our_path), (theirs, their_path)) = (key_and_path(ours), key_and_path(theirs));
    ours < theirs
        || ours == theirs && Key::name(our_path.as_bytes(), None).is_before(&Key::name(their_path.as_bytes(), None))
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

    /// Sorts the first `len` entries of `order` without resetting them. The more sorted they are, the quicker it is.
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
        if start == len {
            return len;
        }
        let (mut end, mut last) = (start + 1, &self.keys[self.order[start] as usize]);
        while end < len {
            let next = &self.keys[self.order[end] as usize];
            if next.is_before(last) {
                break;
            }
            last = next;
            end += 1;
        }
        end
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
