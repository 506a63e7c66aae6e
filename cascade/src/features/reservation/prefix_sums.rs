//! Finds where a running total of changing amounts passes a limit.

/// A Fenwick tree. Cells are numbered from 1. Cell `n` has the sum of the last `k` amounts up to and including the
/// `n`th, where `k` is the value of the lowest set bit of `n`.
#[derive(Clone)]
pub(super) struct PrefixSums(Vec<u64>);

impl PrefixSums {
    /// Makes `len` amounts, all 0.
    pub fn new(len: usize) -> Self {
        Self(vec![0; len])
    }

    pub fn add(&mut self, position: usize, amount: i64) {
        let mut cell = position + 1;
        while let Some(sum) = self.0.get_mut(cell - 1) {
            *sum = sum.strict_add_signed(amount);
            cell += 1 << cell.trailing_zeros();
        }
    }

    /// The position of the amount that takes the total above `limit`.
    pub fn first_above(&self, mut limit: u64) -> Option<usize> {
        let mut within = 0;
        for bit in (0..=self.0.len().checked_ilog2()?).rev() {
            if let Some(left) = self.0.get(within + (1 << bit) - 1).and_then(|&sum| limit.checked_sub(sum)) {
                (within, limit) = (within + (1 << bit), left);
            }
        }
        (within < self.0.len()).then_some(within)
    }
}
