//! An allocator that counts for each thread, so that tests can run side by side.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counter;

#[global_allocator]
static COUNTER: Counter = Counter;

#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: every call goes to `System` unchanged, and the counters neither allocate nor panic.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get().wrapping_add(1));
        BYTES.set(BYTES.get().wrapping_add_unsigned(layout.size()));
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get().wrapping_sub_unsigned(layout.size()));
        // SAFETY: the caller keeps the same contract, and `alloc` had the pointer from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// How often `work` allocates or grows an allocation.
pub fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// How many more bytes are allocated after `work` than before.
pub fn growth(work: impl FnOnce()) -> isize {
    let before = BYTES.get();
    work();
    BYTES.get() - before
}

#[test]
fn the_counter_sees_allocation_growth_and_release() {
    let mut bytes = Vec::<u8>::new();
    assert_eq!(allocations(|| [10, 1_000].into_iter().for_each(|size| bytes.reserve_exact(size))), 2);
    assert_eq!(growth(|| drop(bytes)), -1_000);
}
