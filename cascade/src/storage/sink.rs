//! Rows that can be added to through a shared reference, but not read.

use std::{any::TypeId, cell::UnsafeCell, marker::PhantomData, ptr};

use super::{Owned, Rows, Shape, memory::Cell, shape::check_type};

/// Where rules write. Two parameters of one rule may write one type, so writing takes `&self`.
///
/// That is sound because reading takes `&mut self`, no method runs foreign code while it holds the
/// rows, and the `UnsafeCell` keeps a sink on one thread.
pub struct Sink<H>(UnsafeCell<Rows<H>>);

impl<H: Copy> Sink<H> {
    pub fn new(shape: &'static Shape) -> Self {
        Self(UnsafeCell::new(Rows::new(shape)))
    }

    #[inline]
    pub fn rows(&mut self) -> &mut Rows<H> {
        self.0.get_mut()
    }

    /// # Safety
    ///
    /// Nothing is added while the reference lives.
    #[inline]
    pub(super) unsafe fn peek(&self) -> &Rows<H> {
        // SAFETY: the caller's promise.
        unsafe { &*self.0.get() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        // SAFETY: see the type.
        unsafe { (*self.0.get()).len }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn push(&self, head: H, value: Owned<'_>) {
        // Checked out here, since a failed check runs the panic hook and the value's destructor.
        self.check(value.borrow().shape.type_id);
        // SAFETY: see the type.
        unsafe { (*self.0.get()).push(head, value) }
    }

    /// The typed view. Panics unless the values are `T`s.
    #[inline]
    pub fn of<T: 'static>(&self) -> SinkOf<'_, H, T> {
        self.check(const { TypeId::of::<T>() });
        SinkOf { sink: self, value: PhantomData }
    }

    #[inline]
    fn check(&self, type_id: TypeId) {
        // SAFETY: see the type.
        check_type(unsafe { (*self.0.get()).memory.type_id }, type_id);
    }

    #[inline]
    fn is_full(&self) -> bool {
        // SAFETY: see the type.
        self.len() == unsafe { (*self.0.get()).memory.capacity as usize }
    }

    /// Counts one more row, and returns its place for the caller to fill at once.
    #[inline]
    fn claim(&self, stride: usize) -> *mut u8 {
        // SAFETY: see the type.
        let rows = unsafe { &mut *self.0.get() };
        if rows.len == rows.memory.capacity as usize {
            rows.grow(1);
        }
        rows.len += 1;
        rows.memory.start.as_ptr().wrapping_add((rows.len - 1) * stride)
    }
}

/// A [`Sink`], typed.
pub struct SinkOf<'a, H, T> {
    sink: &'a Sink<H>,
    value: PhantomData<fn(T) -> T>,
}

impl<H: Copy, T> SinkOf<'_, H, T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.sink.len()
    }

    /// Whether the next row needs more memory.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.sink.is_full()
    }

    #[inline]
    pub fn push(&self, head: H, value: T) {
        let cell = self.sink.claim(const { size_of::<Cell<H, T>>() });
        // SAFETY: the sink holds `T`s, and the claimed cell is laid out as this struct.
        unsafe { ptr::write(cell as *mut Cell<H, T>, Cell { head, value }) }
    }
}

crate::base::copy!([H, T] SinkOf<'_, H, T>);
