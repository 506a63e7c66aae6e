//! Counts the bytes of what a tick makes, for the guardrail `bytes`.
//!
//! A small value that owns no memory is not counted, since the guardrail `facts` bounds such values. Any other value
//! counts with its size. Measuring what a value owns on the heap takes time, so that is done only where a runaway is
//! possible: in a cycle, in a late step, and in a call that makes many values. The count does not depend on how calls
//! are cut into chunks or shared among threads.

use std::{cell::Cell, mem};

use crate::{
    Entity,
    base::{Order, Stamp},
    storage::{Borrowed, Shape},
};

/// The size of the largest value that is not counted.
const SMALL: usize = 32;

/// In a step with this number or a greater one, every value is measured.
pub(crate) const FIRST_MEASURED_STEP: u32 = 8;

/// Outside cycles and late steps, one in this many of a call's values is measured, and stands for them all.
const SAMPLE: u64 = 16;

pub(crate) const fn is_counted<T>() -> bool {
    size_of::<T>() > SMALL || mem::needs_drop::<T>()
}

/// [`is_counted`], for a type that is known by its shape.
#[inline]
pub(crate) fn counts_bytes(shape: &Shape) -> bool {
    shape.size() > SMALL || shape.needs_drop()
}

#[derive(Default)]
pub(crate) struct ByteCount {
    pub total: Cell<u64>,
    /// What the guardrail allows.
    pub most: u64,
    measures_all: Cell<bool>,
    /// The running call, and how many memory-owning values that call has made.
    call: Cell<Option<(Entity, Order)>>,
    values: Cell<u64>,
}

impl ByteCount {
    #[inline]
    pub fn is_within_limit(&self) -> bool {
        self.total.get() <= self.most
    }

    /// Must be called before each run of one rule's calls.
    #[inline]
    pub fn begin_calls(&self, measures_all: bool) {
        self.measures_all.set(measures_all);
        self.call.set(None);
    }

    /// Counts a value that the call with this `cause` has made.
    #[inline]
    pub fn add(&self, value: Borrowed<'_>, cause: Stamp) {
        if counts_bytes(value.shape()) {
            let owned = if value.shape().needs_drop() { self.estimate_owned(value, cause) } else { 0 };
            self.total.set(self.total.get() + value.shape().size() as u64 + owned);
        }
    }

    /// Counts both values of a change, since a trace keeps both. Returns how many bytes were added.
    #[inline]
    pub fn add_change(&self, values: [Option<Borrowed<'_>>; 2], step: u32) -> u64 {
        let before = self.total.get();
        for value in values.into_iter().flatten() {
            self.begin_calls(step >= FIRST_MEASURED_STEP);
            self.add(value, Stamp::NO_CAUSE);
        }
        self.total.get() - before
    }

    #[inline(never)]
    fn estimate_owned(&self, value: Borrowed<'_>, cause: Stamp) -> u64 {
        let call = Some((cause.entity, cause.order()));
        self.values.set(if self.call.replace(call) == call { self.values.get() + 1 } else { 1 });
        let stands_for = match self.measures_all.get() {
            true => 1,
            false if self.values.get().is_multiple_of(SAMPLE) => SAMPLE,
            false => return 0,
        };
        stands_for * value.measure().saturating_sub(value.shape().size() as u64)
    }
}
