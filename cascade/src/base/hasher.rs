//! The hasher behind deduplication, random streams and the state hash.

use std::{fmt, hash::Hasher};

/// The [`Hasher`] that a [`Value`](crate::Value) feeds.
///
/// It takes every integer of up to 64 bits as one 64-bit number, so its output is the same on every
/// platform. The fast hashers of other crates make no such promise.
#[derive(Clone)]
pub struct ValueHasher {
    state: u64,
    /// The last `usize` written, which `write` takes as the length of a slice.
    length: usize,
    /// How many bytes it has been fed.
    fed: u64,
    is_measuring: bool,
    is_exact: bool,
    has_gap: bool,
}

impl ValueHasher {
    /// A hasher under which values that are the same hash alike, as `0.0` and `-0.0` do.
    #[inline]
    pub(crate) fn new() -> Self {
        Self { state: 0x243f_6a88_85a3_08d3, length: 0, fed: 0, is_measuring: false, is_exact: false, has_gap: false }
    }

    /// A hasher that takes the exact bits of floats, since a rule can see every bit.
    #[inline]
    pub(crate) fn exact() -> Self {
        Self { is_exact: true, ..Self::new() }
    }

    /// A hasher that only measures a value, by the bytes that it is [fed](Self::fed).
    pub(crate) fn measuring() -> Self {
        Self { is_measuring: true, ..Self::new() }
    }

    #[inline]
    pub(crate) fn is_measuring(&self) -> bool {
        self.is_measuring
    }

    pub(crate) fn fed(&self) -> u64 {
        self.fed
    }

    #[inline]
    pub(crate) fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Hashes each eight bytes as one number. The remaining bytes make a last number, behind a leading 1.
    #[inline]
    pub(crate) fn write_bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.take(u64::from_le_bytes(word), 8));
        self.take(rest.iter().fold(1, |word, &byte| word << 8 | u64::from(byte)), rest.len());
    }

    /// Mixes in `number`, and counts it as `bytes` bytes fed.
    #[inline]
    fn take(&mut self, number: u64, bytes: usize) {
        self.state = fold(self.state ^ number).wrapping_add(self.state.rotate_left(29));
        self.fed += bytes as u64;
    }

    /// Hashes `text` without allocating.
    pub(crate) fn write_text(&mut self, text: fmt::Arguments<'_>) {
        struct Sink<'a>(&'a mut ValueHasher);

        impl fmt::Write for Sink<'_> {
            fn write_str(&mut self, piece: &str) -> fmt::Result {
                self.0.write_bytes(piece.as_bytes());
                Ok(())
            }
        }
        _ = fmt::write(&mut Sink(self), text);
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
    ($($write:ident: $type:ty $(as $unsigned:ty)?),*) => {$(
        #[inline]
        fn $write(&mut self, value: $type) {
            self.take(value $(as $unsigned)? as u64, size_of::<$type>());
        }
    )*};
}

impl Hasher for ValueHasher {
    widen!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_i64: i64);
    widen!(write_i8: i8 as u8, write_i16: i16 as u16, write_i32: i32 as u32);

    #[inline]
    fn write_isize(&mut self, value: isize) {
        self.write_i64(value as i64);
    }

    #[inline]
    fn write_usize(&mut self, value: usize) {
        self.length = value;
        self.write_u64(value as u64);
    }

    #[inline]
    fn write_u128(&mut self, value: u128) {
        self.write_bytes(&value.to_le_bytes());
    }

    #[inline]
    fn write_i128(&mut self, value: i128) {
        self.write_u128(value as u128);
    }

    /// std's `Hash` gives a slice of integers as its length and then its memory. Items of four bytes
    /// are widened, since they may be `usize`s or `isize`s, which have eight on another platform.
    #[inline]
    fn write(&mut self, mut bytes: &[u8]) {
        let length = std::mem::take(&mut self.length);
        if let (items, []) = bytes.as_chunks()
            && items.len() == length
        {
            items.iter().for_each(|&item| self.write_i64(i32::from_le_bytes(item).into()));
            bytes = &[];
        }
        self.write_bytes(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        fold(self.state)
    }
}
