//! Reads the heads of rows, whatever their values are.

use std::marker::PhantomData;

/// The heads of some [`Rows`], or a plain slice of heads.
#[derive(Clone, Copy)]
pub struct Heads<'a, H> {
    pub(super) start: *const u8,
    pub(super) stride: usize,
    pub(super) len: usize,
    pub(super) life: PhantomData<&'a [H]>,
}

// SAFETY: it is a shared borrow of `H`s.
unsafe impl<H: Sync> Send for Heads<'_, H> {}
// SAFETY: as above.
unsafe impl<H: Sync> Sync for Heads<'_, H> {}

impl<'a, H: Copy> Heads<'a, H> {
    #[inline]
    pub fn try_get(&self, row: usize) -> Option<H> {
        if row < self.len { Some(self.get(row)) } else { None }
    }

    #[inline]
    pub fn get(&self, row: usize) -> H {
        *self.at(row)
    }

    #[inline]
    fn at(&self, row: usize) -> &'a H {
        assert!(row < self.len);
        // SAFETY: each of the `len` cells starts with an `H`, and stays borrowed during `'a`.
        unsafe { &*(self.start.add(row * self.stride) as *const H) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = H> + ExactSizeIterator + Clone {
        HeadsIter(self).copied()
    }

    /// Like `iter().all(..)`, unrolled.
    #[inline(always)]
    pub fn all(mut self, mut test: impl FnMut(&H) -> bool) -> bool {
        while self.len >= 4 {
            if !(0..4).all(|row| test(self.at(row))) {
                return false;
            }
            self = self.skip(4);
        }
        HeadsIter(self).all(test)
    }

    /// The first row for which `is_before` is false. `is_before` must hold for all earlier rows and for no later row.
    pub fn partition_point(self, is_before: impl Fn(H) -> bool) -> usize {
        let (mut start, mut end) = (0, self.len);
        while start < end {
            let middle = start.midpoint(end);
            (start, end) = if is_before(self.get(middle)) { (middle + 1, end) } else { (start, middle) };
        }
        start
    }

    /// The first `len` heads.
    #[inline]
    pub fn take(self, len: usize) -> Self {
        Self { len: len.min(self.len), ..self }
    }

    /// The heads from `row` on.
    #[inline]
    pub fn skip(self, row: usize) -> Self {
        let row = row.min(self.len);
        Self { start: self.start.wrapping_add(row * self.stride), len: self.len - row, ..self }
    }
}

/// Advances a pointer and counts down, which takes a loop fewer instructions than indexing.
#[derive(Clone)]
struct HeadsIter<'a, H>(Heads<'a, H>);

impl<'a, H: Copy> Iterator for HeadsIter<'a, H> {
    type Item = &'a H;

    #[inline]
    fn next(&mut self) -> Option<&'a H> {
        let head = (self.0.len > 0).then(|| self.0.at(0))?;
        (self.0.start, self.0.len) = (self.0.start.wrapping_add(self.0.stride), self.0.len - 1);
        Some(head)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len, Some(self.0.len))
    }
}

impl<'a, H: Copy> DoubleEndedIterator for HeadsIter<'a, H> {
    #[inline]
    fn next_back(&mut self) -> Option<&'a H> {
        let head = self.0.at(self.0.len.checked_sub(1)?);
        self.0.len -= 1;
        Some(head)
    }
}

impl<H: Copy> ExactSizeIterator for HeadsIter<'_, H> {}

impl<'a, H> From<&'a [H]> for Heads<'a, H> {
    #[inline]
    fn from(heads: &'a [H]) -> Self {
        Self { start: heads.as_ptr().cast(), stride: size_of::<H>(), len: heads.len(), life: PhantomData }
    }
}
