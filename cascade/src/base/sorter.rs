//! A stable sort by number that, unlike std's, does not allocate once it is warm.

use std::mem;

/// Up to this many items are sorted by insertion.
const SHORT: usize = 32;

/// A radix sort, with the scratch space that it needs.
pub(crate) struct Sorter<T>(Vec<T>);

impl<T> Default for Sorter<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Sorter<T> {
    /// Items with equal keys stay in their order.
    #[inline]
    pub fn sort(&mut self, items: &mut [T], key: impl Fn(T) -> u64) {
        if items.is_sorted_by_key(|&item| key(item)) {
            return;
        }
        if items.len() <= SHORT { sort_by_insertion(items, key) } else { self.sort_by_digits(items, key) }
    }

    #[inline(never)]
    fn sort_by_digits(&mut self, items: &mut [T], key: impl Fn(T) -> u64) {
        // Bits in which all the keys agree need no pass.
        let mut unsorted_bits = items.iter().fold(0, |bits, &item| bits | key(item) ^ key(items[0]));
        while unsorted_bits != 0 {
            let shift = unsorted_bits.trailing_zeros();
            let digit = |item: T| usize::from((key(item) >> shift) as u8);
            let mut places = [0; 256];
            items.iter().for_each(|&item| places[digit(item)] += 1);
            places.iter_mut().fold(0, |start, place| start + mem::replace(place, start));
            items.clone_into(&mut self.0);
            for &item in &self.0 {
                let place = &mut places[digit(item)];
                items[*place] = item;
                *place += 1;
            }
            unsorted_bits &= !(0xff << shift);
        }
    }
}

fn sort_by_insertion<T: Copy>(items: &mut [T], key: impl Fn(T) -> u64) {
    for next in 1..items.len() {
        let (item, mut place) = (items[next], next);
        while place > 0 && key(items[place - 1]) > key(item) {
            items[place] = items[place - 1];
            place -= 1;
        }
        items[place] = item;
    }
}
