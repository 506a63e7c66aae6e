//! The hasher behind deduplication, random streams and the state hash.

use std::hash::Hasher;

/// The [`Hasher`] that a [`Value`](crate::Value) feeds.
///
/// It takes every integer as a 64-bit number, so its output is the same on every platform. The fast
/// hashers of other crates make no such promise.
#[derive(Clone)]
pub struct ValueHasher {
    state: u64,
    has_gap: bool,
}

impl ValueHasher {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { state: 0x243f_6a88_85a3_08d3, has_gap: false }
    }

    /// Notes a field that cannot be hashed.
    #[inline]
    pub(crate) fn leave_gap(&mut self) {
        self.has_gap = true;
    }

    #[inline]
    pub(crate) fn has_gap(&self) -> bool {
        self.has_gap
    }
}

#[inline]
fn fold(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

macro_rules! widen {
    ($($write:ident: $type:ty),*) => {$(
        #[inline]
        fn $write(&mut self, value: $type) {
            self.write_u64(value as u64);
        }
    )*};
}

impl Hasher for ValueHasher {
    widen!(write_u8: u8, write_u16: u16, write_u32: u32, write_usize: usize, write_isize: isize);

    #[inline]
    fn write_u64(&mut self, value: u64) {
        self.state = fold(self.state ^ value).wrapping_add(self.state.rotate_left(29));
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.write_u64(u64::from_le_bytes(word)));
        self.write_u64(rest.iter().fold(1, |word, &byte| word << 8 | u64::from(byte)));
    }

    #[inline]
    fn finish(&self) -> u64 {
        fold(self.state)
    }
}
