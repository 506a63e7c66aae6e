//! References to one value whose type is known only at run time.

use std::{any::TypeId, fmt, hash::Hasher, marker::PhantomData, mem};

use super::shape::{Shape, check_type};
use crate::ValueHasher;

/// A shared reference.
#[derive(Clone, Copy)]
pub struct Borrowed<'a> {
    pub(super) value: *const u8,
    pub(super) shape: &'static Shape,
    life: PhantomData<&'a ()>,
}

impl<'a> Borrowed<'a> {
    /// # Safety
    ///
    /// `value` points to a value of `shape`'s type that nothing changes during `'a`.
    #[inline]
    pub(super) unsafe fn from_raw(value: *const u8, shape: &'static Shape) -> Self {
        Self { value, shape, life: PhantomData }
    }

    /// Erases `value`, whose shape is `shape`.
    #[inline]
    pub fn new<T: 'static>(value: &'a T, shape: &'static Shape) -> Self {
        check_type(shape.type_id, TypeId::of::<T>());
        Self { value: value as *const T as _, shape, life: PhantomData }
    }

    #[inline]
    pub fn shape(self) -> &'static Shape {
        self.shape
    }

    /// Values of different types are never the same.
    #[inline]
    pub fn same(self, other: Borrowed<'_>) -> bool {
        // SAFETY: both are valid, and of one type.
        self.shape.type_id == other.shape.type_id && unsafe { self.shape.same(self.value, other.value) }
    }

    /// Whether the two values are the same, down to the bits of their floats.
    pub(crate) fn is_identical(self, other: Borrowed<'_>) -> bool {
        let exact = |value: Borrowed<'_>| value.feed_whole(ValueHasher::exact()).finish();
        self.same(other) && exact(self) == exact(other)
    }

    /// Roughly how many bytes the value has, with all that it owns.
    pub(crate) fn measure(self) -> u64 {
        self.feed_whole(ValueHasher::measuring()).fed()
    }

    /// Feeds the value to `hasher`. If a field has no hash, the value's `Debug` text is fed too, to cover that field.
    fn feed_whole(self, mut hasher: ValueHasher) -> ValueHasher {
        self.hash(&mut hasher);
        if hasher.has_gap() {
            hasher.write_text(format_args!("{self:?}"));
        }
        hasher
    }

    #[inline]
    pub fn hash(self, hasher: &mut ValueHasher) {
        // SAFETY: the value is valid.
        unsafe { self.shape.hash(self.value, hasher) }
    }

    /// The `#[priority]` field, or 0.
    #[inline]
    pub fn priority(self) -> i128 {
        // SAFETY: the value is valid.
        self.shape.own.priority.map_or(0, |priority| unsafe { priority(self.value) })
    }

    #[inline]
    pub fn downcast<T: 'static>(self) -> Option<&'a T> {
        // SAFETY: the value is a `T`, valid for `'a`.
        (self.shape.type_id == TypeId::of::<T>()).then(|| unsafe { &*self.value.cast() })
    }

    /// A typed clone, even of a type that is not `Clone` although its fields are.
    #[inline]
    pub fn duplicate<T: 'static>(self) -> T {
        check_type(self.shape.type_id, TypeId::of::<T>());
        let mut clone = mem::MaybeUninit::<T>::uninit();
        // SAFETY: the value is a `T`, and `clone_to` initialises its target if it returns.
        unsafe {
            self.shape.clone_to(self.value, clone.as_mut_ptr().cast());
            clone.assume_init()
        }
    }
}

impl fmt::Debug for Borrowed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the value is valid.
        unsafe { self.shape.debug(self.value, f) }
    }
}

/// A value on its way between containers. It is dropped unless a container takes it.
pub struct Owned<'a> {
    value: *mut u8,
    shape: &'static Shape,
    life: PhantomData<&'a mut ()>,
}

impl<'a> Owned<'a> {
    /// # Safety
    ///
    /// `value` points to a value of `shape`'s type that nothing else will use or drop, in memory
    /// that nothing else touches during `'a`.
    #[inline]
    pub(super) unsafe fn from_raw(value: *mut u8, shape: &'static Shape) -> Self {
        Self { value, shape, life: PhantomData }
    }

    /// Erases `value`, whose shape is `shape`, and keeps its bytes in `place`.
    #[inline]
    pub fn new<T: 'static>(place: &'a mut mem::MaybeUninit<T>, value: T, shape: &'static Shape) -> Self {
        check_type(shape.type_id, const { TypeId::of::<T>() });
        Self { value: place.write(value) as *mut T as _, shape, life: PhantomData }
    }

    #[inline]
    pub fn borrow(&self) -> Borrowed<'_> {
        // SAFETY: the value is valid until `self` is consumed.
        unsafe { Borrowed::from_raw(self.value, self.shape) }
    }

    /// Exchanges the value with the one at `other`.
    ///
    /// # Safety
    ///
    /// `other` points to a value of the type `type_id`, which nothing else borrows.
    #[inline]
    pub(super) unsafe fn exchange(&mut self, other: *mut u8, type_id: TypeId) {
        check_type(type_id, self.shape.type_id);
        // SAFETY: both are values of one type, and are borrowed exclusively.
        unsafe { std::ptr::swap_nonoverlapping(self.value, other, self.shape.size) }
    }

    pub fn into_typed<T: 'static>(self) -> T {
        // SAFETY: `release` checks that it is a `T`, and gives up the value.
        unsafe { self.release(TypeId::of::<T>()).cast::<T>().read() }
    }

    /// Hands the value to a caller that will move it to a container of `type_id`.
    #[inline]
    pub(super) fn release(self, type_id: TypeId) -> *mut u8 {
        check_type(type_id, self.shape.type_id);
        mem::ManuallyDrop::new(self).value
    }
}

impl Drop for Owned<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(drop) = self.shape.drop {
            // SAFETY: nothing took the value.
            unsafe { drop(self.value) }
        }
    }
}

/// A value that fits a register and needs no dropping.
///
/// Code that takes a `Word` is the same for every type. So the compiler can merge the arms of a `match` that
/// differ only in the type, which removes an unpredictable branch. It merges them only if the calls differ in one
/// argument: here `info`.
pub struct Word<D: 'static> {
    pub(super) bytes: mem::MaybeUninit<u64>,
    pub(super) info: &'static D,
}

pub const fn fits_word<T>() -> bool {
    size_of::<T>() <= size_of::<u64>() && align_of::<T>() <= align_of::<u64>() && !mem::needs_drop::<T>()
}

/// A description of a type. `shape` must always return the same shape.
pub trait HasShape {
    fn shape(&self) -> &Shape;
}

impl<D: HasShape> Word<D> {
    /// Erases `value`, whose type `info` describes. Panics unless it [fits](fits_word).
    #[inline(always)]
    pub fn new<T: 'static>(value: T, info: &'static D) -> Self {
        assert!(const { fits_word::<T>() });
        check_type(info.shape().type_id, const { TypeId::of::<T>() });
        let mut bytes = mem::MaybeUninit::<u64>::uninit();
        // SAFETY: a `T` fits in `bytes`, as asserted above.
        unsafe { *(&raw mut bytes as *mut mem::ManuallyDrop<T>) = mem::ManuallyDrop::new(value) };
        Self { bytes, info }
    }

    #[inline]
    pub fn info(&self) -> &'static D {
        self.info
    }

    pub fn with_owned<R>(mut self, take: impl FnOnce(Owned<'_>) -> R) -> R {
        // SAFETY: the bytes hold the value, and `self` is consumed, so nothing else uses it.
        take(unsafe { Owned::from_raw(self.bytes.as_mut_ptr().cast(), self.info.shape()) })
    }
}
