//! Rows that can be added to through a shared reference, but not read.

use std::{any::TypeId, cell::UnsafeCell, marker::PhantomData, mem::ManuallyDrop, ptr};

use super::{Owned, Rows, Shape, memory::Cell, shape::check_type};

/// Where rules write. Two parameters of one rule may write one type, so writing takes `&self`.
///
/// That is sound because reading takes `&mut self`, no method runs foreign code while it holds the
/// rows, and the `UnsafeCell` keeps a sink on one thread.
#[repr(C, align(64))]
pub struct Sink<H> {
    rows: UnsafeCell<Rows<H>>,
    /// Only [`Lists`](super::Lists) seals a sink, and it never hands out a sealed sink for writing.
    pub(super) is_sealed: bool,
}

impl<H: Copy> Sink<H> {
    pub fn new(shape: &'static Shape) -> Self {
        Self { rows: UnsafeCell::new(Rows::new(shape)), is_sealed: false }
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
        // SAFETY: see `Sink`.
        unsafe { (*self.rows.get()).push(head, value) }
    }

    /// The typed view. Panics unless the values are `T`s.
    #[inline]
    pub fn of<T: 'static>(&self) -> SinkOf<'_, H, T> {
        self.check(const { &TypeId::of::<T>() });
        SinkOf { sink: self, value: PhantomData }
    }

    /// Panics if the values are of another type.
    #[inline]
    pub(super) fn check(&self, type_id: &TypeId) {
        // SAFETY: see `Sink`.
        check_type(unsafe { self.peek().memory.type_id }, *type_id);
    }

    /// Like [`of`](Self::of), with room for `more` rows.
    #[inline]
    pub fn with_room<T: 'static>(&self, more: usize) -> SinkOf<'_, H, T> {
        // SAFETY: see `Sink`.
        unsafe { (*self.rows.get()).reserve(more) };
        self.of()
    }

    #[inline]
    fn is_full(&self) -> bool {
        // SAFETY: see `Sink`.
        self.len() as u32 == unsafe { self.peek().memory.capacity }
    }

    /// Returns the cell after the last row. If it `counts`, it becomes a row, and the caller must fill it at once.
    // Not generic over the value, so that it is compiled only once.
    #[inline]
    fn claim(&self, stride: usize, counts: bool) -> *mut u8 {
        assert!(!self.is_full(), "cascade: these rows have no room");
        // SAFETY: see `Sink`.
        let rows = unsafe { &mut *self.rows.get() };
        let cell = rows.memory.start.as_ptr().wrapping_add(rows.len * stride);
        rows.len += usize::from(counts);
        cell
    }

    /// # Safety
    ///
    /// `cell` is a cell of this sink's type, and is moved in.
    #[cold]
    #[inline(never)]
    unsafe fn grow_and_push(&self, cell: *const u8) {
        // SAFETY: see `Sink`, and the caller's promise.
        unsafe {
            (*self.rows.get()).grow(1);
            let stride = self.peek().memory.stride as usize;
            ptr::copy_nonoverlapping(cell, self.claim(stride, true), stride);
        }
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
        if !self.is_full() {
            return self.push_in_room(true, head, value);
        }
        // The row goes into the call, since a loop would have to spill whatever it kept across a call.
        let cell = ManuallyDrop::new(Cell { head, value });
        // SAFETY: the sink holds `T`s, and `cell` is not used again.
        unsafe { self.sink.grow_and_push(&raw const cell as *const u8) }
    }

    /// Pushes the row if `is_wanted`, without a branch. An unwanted value is forgotten, not dropped. Panics if the sink
    /// has no [room](Sink::with_room).
    #[inline]
    pub fn push_in_room(&self, is_wanted: bool, head: H, value: T) {
        let cell = self.sink.claim(const { size_of::<Cell<H, T>>() }, is_wanted);
        // SAFETY: the sink holds `T`s, and the claimed cell is laid out as this struct.
        unsafe { ptr::write(cell as *mut Cell<H, T>, Cell { head, value }) }
    }
}

crate::base::copy!([H, T] SinkOf<'_, H, T>);
