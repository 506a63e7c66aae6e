//! Tests of a value whose type is known only at run time.

use std::{any::TypeId, mem};

use super::{Borrowed, Rows, shape::check_type};

type Test = unsafe fn(*const u8) -> bool;

/// Tells whether a fact matches the pattern after a rule's `on =`.
#[derive(Clone, Copy)]
pub struct Pattern {
    type_id: TypeId,
    test: Test,
}

impl Pattern {
    /// The pattern that matches the values for which `test` returns `true`.
    pub const fn new<T: 'static>(test: fn(&T) -> bool) -> Self {
        // SAFETY: `&T` and `*const u8` are ABI-compatible, and callers check that they pass a `T`.
        Self { type_id: TypeId::of::<T>(), test: unsafe { mem::transmute::<fn(&T) -> bool, Test>(test) } }
    }

    /// Panics if the value is of another type.
    #[inline]
    pub(crate) fn matches(&self, value: Borrowed<'_>) -> bool {
        check_type(self.type_id, value.shape.type_id);
        // SAFETY: the value is valid, and of the test's type.
        unsafe { (self.test)(value.value) }
    }
}

/// Up to 64 patterns of one type, each known by a bit. Testing them together checks the type only once.
pub struct Patterns {
    type_id: TypeId,
    tests: Box<[(Test, u64)]>,
}

impl Patterns {
    /// Panics if there are none, or they are of different types.
    pub fn new(patterns: &[(Pattern, u64)]) -> Self {
        let type_id = patterns[0].0.type_id;
        patterns.iter().for_each(|(pattern, _)| check_type(type_id, pattern.type_id));
        Self { type_id, tests: patterns.iter().map(|&(pattern, bit)| (pattern.test, bit)).collect() }
    }

    /// The bits of the patterns that match a row from `start` on. Panics if the rows are of another type.
    #[inline]
    pub fn matching<H: Copy>(&self, rows: &Rows<H>, start: usize) -> u64 {
        check_type(self.type_id, rows.memory.type_id);
        // SAFETY: `value` gives a valid value, and the rows are of the tests' type.
        let passes = |test: Test, row: usize| unsafe { test(rows.value(row).value) };
        if start + 1 == rows.len() {
            self.find(|test| passes(test, start))
        } else {
            self.find(|test| (start..rows.len()).any(|row| passes(test, row)))
        }
    }

    #[inline(always)]
    fn find(&self, is_wanted: impl Fn(Test) -> bool) -> u64 {
        self.tests.iter().filter(|&&(test, _)| is_wanted(test)).fold(0, |bits, (_, bit)| bits | bit)
    }
}
