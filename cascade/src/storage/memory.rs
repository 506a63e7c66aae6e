//! Raw memory: an array of cells, each a head followed by a value.

use std::{
    alloc::{self, Layout},
    any::TypeId,
    ptr::{self, NonNull},
};

use super::shape::Shape;

/// An allocation and the layout of its cells. Its owner knows which cells hold values.
///
/// A cell is laid out as the `#[repr(C)]` struct [`Cell`].
pub(super) struct Memory {
    pub start: NonNull<u8>,
    /// Copied from the shape, so that a typed view does not wait for another cache line.
    pub type_id: TypeId,
    pub shape: &'static Shape,
    pub capacity: u32,
    pub stride: u32,
    pub offset: u32,
    /// The alignment is 2 to this power.
    align: u8,
    /// Also cached from the shape.
    pub needs_drop: bool,
}

#[repr(C)]
pub(super) struct Cell<H, T> {
    pub head: H,
    pub value: T,
}

// SAFETY: the memory is owned, and every type that has a shape is `Send`. Owners add the bound for
// their heads with a `PhantomData`.
unsafe impl Send for Memory {}
// SAFETY: likewise for `Sync`.
unsafe impl Sync for Memory {}

impl Memory {
    pub fn new(head: Layout, shape: &'static Shape) -> Self {
        let narrow = |bytes: usize| u32::try_from(bytes).expect("a value is smaller than 4 GiB");
        let (cell, offset) = head.extend(shape.layout()).expect("a value fits in memory");
        Self {
            start: NonNull::dangling().with_addr(cell.align().try_into().expect("alignments are not 0")),
            type_id: shape.type_id,
            shape,
            capacity: 0,
            stride: narrow(cell.pad_to_align().size()),
            offset: narrow(offset),
            align: cell.align().ilog2() as u8,
            needs_drop: shape.drop.is_some(),
        }
    }

    /// A new allocation with the same cell layout, filled with zeros.
    pub fn zeroed(&self, capacity: u32) -> Self {
        self.allocate(capacity, |layout| {
            // SAFETY: `allocate` passes no empty layout.
            unsafe { alloc::alloc_zeroed(layout) }
        })
    }

    /// Makes room for `capacity` cells and keeps the contents.
    pub fn grow(&mut self, capacity: u32) {
        let old = self.layout(self.capacity);
        // SAFETY: `allocate` passes no empty layout, and a non-empty `old` describes `start`.
        let grown = self.allocate(capacity.max(self.capacity), |layout| unsafe {
            match old.size() {
                0 => alloc::alloc(layout),
                _ => alloc::realloc(self.start.as_ptr(), old, layout.size()),
            }
        });
        // `realloc` has freed the old allocation.
        std::mem::forget(std::mem::replace(self, grown));
    }

    fn allocate(&self, capacity: u32, allocator: impl FnOnce(Layout) -> *mut u8) -> Self {
        let layout = self.layout(capacity);
        let start = match layout.size() {
            0 => self.start,
            _ => NonNull::new(allocator(layout)).unwrap_or_else(|| alloc::handle_alloc_error(layout)),
        };
        if layout.size() >= HUGE_PAGE {
            ask_for_huge_pages(start.as_ptr(), layout.size());
        }
        Self { start, capacity, ..*self }
    }

    fn layout(&self, capacity: u32) -> Layout {
        (self.stride as usize)
            .checked_mul(capacity as usize)
            .and_then(|size| Layout::from_size_align(size, 1 << self.align).ok())
            .expect("a container fits in the address space")
    }

    /// The start of a cell, which is also its head. Valid only below the capacity, but any index can be prefetched.
    #[inline]
    pub fn cell(&self, index: usize) -> *mut u8 {
        self.start.as_ptr().wrapping_add(index.wrapping_mul(self.stride as usize))
    }

    /// The value of a cell. Valid only below the capacity.
    #[inline]
    pub fn value(&self, index: usize) -> *mut u8 {
        self.cell(index).wrapping_add(self.offset as usize)
    }

    #[inline]
    pub fn value_size(&self) -> usize {
        self.shape.size
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let layout = self.layout(self.capacity);
        if layout.size() > 0 {
            // SAFETY: `start` was allocated with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), layout) }
        }
    }
}

/// Runs `$body` with `$size` as a constant if the size is a common one, so that copies of that many bytes compile
/// to a few moves rather than a call of `memcpy`.
macro_rules! with_known_size {
    ($size:ident, $body:expr) => {
        with_known_size!(@ $size, $body, 0 4 8 12 16 20 24 28 32 48 64)
    };
    (@ $size:ident, $body:expr, $($known:literal)*) => {
        match $size {
            $($known => { let $size: usize = $known; $body })*
            _ => $body,
        }
    };
}
pub(super) use with_known_size;

/// # Safety
///
/// As for [`ptr::copy_nonoverlapping`].
#[inline]
pub(super) unsafe fn copy(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { with_known_size!(size, ptr::copy_nonoverlapping(from, to, size)) }
}

/// Starts to load the cache line at `address`, which need not be valid, into L2. Does nothing except on x86-64.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it accesses nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks glibc to return its free pages to the system. Unasked, it keeps most pages of blocks under 32 MiB.
pub fn return_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

const HUGE_PAGE: usize = 2 << 20;

/// Huge pages spare random access to a large container most of its page walks. Linux may give them only on request.
fn ask_for_huge_pages(start: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: the advice changes no contents, and a refusal changes nothing.
    unsafe {
        let slack = start.addr() % 4096;
        libc::madvise(start.wrapping_sub(slack).cast(), size + slack, libc::MADV_HUGEPAGE);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (start, size);
}
