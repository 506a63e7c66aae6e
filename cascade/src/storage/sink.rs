//! Rows that can be added to through a shared reference, but not read.

use std::{
    any::TypeId,
    cell::{Cell as Shared, UnsafeCell},
    marker::PhantomData,
    ptr,
};

use super::{Owned, Rows, Shape, memory::Cell, shape::check_type};

/// Where rules write. Two parameters of one rule may write one type, so writing takes `&self`.
///
/// That is sound because reading takes `&mut self`, no method runs foreign code while it holds the
/// rows, and the `UnsafeCell` keeps a sink on one thread.
#[repr(C, align(64))]
pub struct Sink<H> {
    rows: UnsafeCell<Rows<H>>,
    /// [`OPEN`], [`SEALED`], or the address at which the room of a [`Window`] ends.
    pub(super) state: Shared<usize>,
}

pub(super) const OPEN: usize = 0;
/// Only [`Lists`](super::Lists) seals a sink, and it never hands out a sealed sink for writing.
pub(super) const SEALED: usize = 1;

impl<H: Copy> Sink<H> {
    pub fn new(shape: &'static Shape) -> Self {
        Self { rows: UnsafeCell::new(Rows::new(shape)), state: Shared::new(OPEN) }
    }

    #[inline]
    pub fn rows(&mut self) -> &mut Rows<H> {
        self.rows.get_mut()
    }

    /// # Safety
    ///
    /// Nothing is added while the reference lives.
    #[inline]
    pub(super) unsafe fn peek(&self) -> &Rows<H> {
        // SAFETY: the caller's promise.
        unsafe { &*self.rows.get() }
    }

    /// Does not count the rows of an open window.
    #[inline]
    pub fn len(&self) -> usize {
        // SAFETY: see `Sink`.
        unsafe { self.peek().len }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn push(&self, head: H, value: Owned<'_>) {
        // Checked before the rows are borrowed, since a failed check runs the panic hook and the value's destructor.
        self.check(&value.borrow().shape.type_id);
        // SAFETY: see `Sink`. No window is open, so the rows may move.
        unsafe { (*self.rows.get()).push(head, value) }
    }

    /// The typed view. Panics unless the values are `T`s.
    #[inline]
    pub fn of<T: 'static>(&self) -> SinkOf<'_, H, T> {
        self.check(const { &TypeId::of::<T>() });
        SinkOf { sink: self, value: PhantomData }
    }

    /// Opens a window with room for `rows` more `T`s. Nothing else may add to the sink while it is open.
    #[inline]
    pub fn window<T: 'static>(&self, rows: usize) -> Window<'_, H, T> {
        let next = self.open_out_of_line(const { &TypeId::of::<T>() }, rows);
        // SAFETY: the sink holds `T`s.
        unsafe { Window::new(self, next) }
    }

    /// Panics if the values are of another type, or a window is open.
    #[inline]
    pub(super) fn check(&self, type_id: &TypeId) {
        // SAFETY: see `Sink`.
        check_type(unsafe { self.peek().memory.type_id }, *type_id);
        assert!(self.state.get() == OPEN, "cascade: these rows cannot be added to now");
    }

    #[inline(never)]
    fn open_out_of_line(&self, type_id: &TypeId, more: usize) -> *mut u8 {
        self.open(type_id, more)
    }

    /// Opens a window, and returns the address of its first cell.
    #[inline]
    pub(super) fn open(&self, type_id: &TypeId, more: usize) -> *mut u8 {
        const { assert!(size_of::<H>() > 1) };
        self.check(type_id);
        // SAFETY: see `Sink`.
        let rows = unsafe { self.peek() };
        if rows.memory.capacity as usize - rows.len <= more {
            return self.grow_and_open(type_id, more);
        }
        self.state.set(rows.memory.cell(rows.len + more).addr());
        rows.memory.cell(rows.len)
    }

    #[cold]
    #[inline(never)]
    fn grow_and_open(&self, type_id: &TypeId, more: usize) -> *mut u8 {
        self.grow(more + 1);
        self.open(type_id, more)
    }

    /// Closes the open window, and adds its rows up to `next` to the length.
    #[inline(never)]
    extern "C" fn close(&self, next: *mut u8, reciprocal: u64) {
        // SAFETY: see `Sink`.
        let rows = unsafe { &mut *self.rows.get() };
        let bytes = next.addr() - rows.memory.start.addr().get();
        rows.len = ((bytes as u128 * u128::from(reciprocal)) >> 64) as usize;
        self.state.set(OPEN);
    }

    #[inline]
    fn is_full(&self) -> bool {
        // SAFETY: see `Sink`.
        self.len() == unsafe { self.peek().memory.capacity as usize }
    }

    #[cold]
    #[inline(never)]
    fn grow(&self, more: usize) {
        assert!(self.state.get() == OPEN, "cascade: these rows cannot be added to now");
        // SAFETY: see `Sink`. No window is open, so the rows may move.
        unsafe { (*self.rows.get()).grow(more) }
    }

    /// Adds one row to the length, and returns its cell, which the caller must fill at once.
    #[inline]
    fn claim(&self, stride: usize) -> *mut u8 {
        if self.is_full() {
            self.grow(1);
        }
        // SAFETY: see `Sink`.
        let rows = unsafe { &mut *self.rows.get() };
        rows.len += 1;
        rows.memory.start.as_ptr().wrapping_add((rows.len - 1) * stride)
    }
}

/// A [`Sink`], typed.
pub struct SinkOf<'a, H, T> {
    pub(super) sink: &'a Sink<H>,
    pub(super) value: PhantomData<fn(T) -> T>,
}

impl<H: Copy, T> SinkOf<'_, H, T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.sink.len()
    }

    #[inline]
    pub fn shape(&self) -> &'static Shape {
        // SAFETY: see `Sink`.
        unsafe { self.sink.peek().memory.shape }
    }

    /// Whether the next row needs more memory.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.sink.is_full()
    }

    #[inline]
    pub fn push(&self, head: H, value: T) {
        let cell = self.sink.claim(const { size_of::<Cell<H, T>>() });
        // SAFETY: the sink holds `T`s, and the claimed cell is laid out as this struct. If a window is
        // open after all, one of the two values that share the cell leaks.
        unsafe { ptr::write(cell as *mut Cell<H, T>, Cell { head, value }) }
    }
}

crate::base::copy!([H, T] SinkOf<'_, H, T>);

/// Room at the end of a [`Sink`], which a loop fills through a pointer in a register.
/// The rows become part of the sink when the window is dropped.
pub struct Window<'a, H: Copy, T> {
    cursor: Cursor<'a, H>,
    /// The address at which its room ends.
    end: usize,
    value: PhantomData<fn(T) -> T>,
}

/// Separate from [`Window`], so that the destructor is not compiled for each type.
struct Cursor<'a, H: Copy> {
    sink: &'a Sink<H>,
    next: *mut u8,
    /// 2^64 over the size of a cell, rounded up. Multiplying by it gives the exact quotient, much faster than dividing.
    reciprocal: u64,
}

impl<H: Copy> Drop for Cursor<'_, H> {
    #[inline]
    fn drop(&mut self) {
        self.sink.close(self.next, self.reciprocal);
    }
}

/// Returns `next`, or panics if the window is full. Not generic, so that it is compiled only once.
#[inline]
fn cell_before(next: *mut u8, end: usize) -> *mut u8 {
    assert!(next.addr() != end, "cascade: the window is full");
    next
}

impl<'a, H: Copy, T> Window<'a, H, T> {
    /// # Safety
    ///
    /// `sink` holds `T`s, and has just been [opened](Sink::open) at `next`.
    #[inline]
    pub(super) unsafe fn new(sink: &'a Sink<H>, next: *mut u8) -> Self {
        let reciprocal = const { u64::MAX / size_of::<Cell<H, T>>() as u64 + 1 };
        Self { end: sink.state.get(), cursor: Cursor { sink, next, reciprocal }, value: PhantomData }
    }

    /// Panics if the window is full.
    #[inline]
    pub fn push(&mut self, head: H, value: T) {
        let cell = cell_before(self.cursor.next, self.end) as *mut Cell<H, T>;
        // SAFETY: the sink holds `T`s, and the cell is inside the window.
        unsafe {
            ptr::write(cell, Cell { head, value });
            self.cursor.next = cell.add(1) as *mut u8;
        }
    }

    /// Pushes the row only if `is_wanted`, without a branch. An unwanted value is forgotten, not dropped.
    #[inline]
    pub fn push_if(&mut self, is_wanted: bool, head: H, value: T) {
        let cell = cell_before(self.cursor.next, self.end) as *mut Cell<H, T>;
        // SAFETY: as above.
        unsafe {
            ptr::write(cell, Cell { head, value });
            self.cursor.next = cell.add(is_wanted as usize) as *mut u8;
        }
    }
}
