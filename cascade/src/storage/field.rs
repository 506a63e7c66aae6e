//! The operations on one field, shared by every struct with a field of that type.

use std::{fmt, marker::PhantomData, mem};

use crate::base::{FieldType, ValueHasher, Way};

/// The operations of one type. Each takes pointers to valid values of it.
pub(super) struct Ops {
    pub drop: Option<unsafe fn(*mut u8)>,
    pub same: unsafe fn(*const u8, *const u8) -> bool,
    pub hash: unsafe fn(*const u8, &mut ValueHasher),
    /// Writes a clone of the first argument to the second, which is uninitialised.
    pub clone: unsafe fn(*const u8, *mut u8),
    /// Clones the first argument over the value at the second.
    pub clone_over: unsafe fn(*const u8, *mut u8),
    pub debug: unsafe fn(*const u8, &mut fmt::Formatter<'_>) -> fmt::Result,
}

impl Ops {
    pub const fn of<T: FieldType<W>, W: Way>() -> Self {
        // SAFETY: whoever calls these passes pointers to `T`s, and `to` has room for one.
        let clone: unsafe fn(*const u8, *mut u8) =
            |from, to| unsafe { to.cast::<T>().write(T::duplicate(&*from.cast())) };
        Self {
            drop: destructor::<T>(),
            // SAFETY: as above.
            same: |a, b| unsafe { T::same(&*a.cast(), &*b.cast()) },
            // SAFETY: as above.
            hash: |value, hasher| unsafe { T::hash(&*value.cast(), hasher) },
            clone,
            // A value that needs no drop can simply be overwritten, so `clone` serves for both.
            clone_over: match mem::needs_drop::<T>() {
                // SAFETY: as above.
                true => |from, to| unsafe { T::duplicate_over(&*from.cast(), &mut *to.cast()) },
                false => clone,
            },
            // SAFETY: as above.
            debug: |value, f| unsafe { T::debug(&*value.cast(), f) },
        }
    }
}

/// `None` if a `T` needs no dropping.
pub(super) const fn destructor<T>() -> Option<unsafe fn(*mut u8)> {
    if mem::needs_drop::<T>() {
        // SAFETY: whoever calls it passes a pointer to a `T` that they own and then forget.
        Some(|value| unsafe { value.cast::<T>().drop_in_place() })
    } else {
        None
    }
}

/// Proof that `T` may be a field. This is the one place where the compiler reports a type that may not.
pub struct Field<T> {
    ops: &'static Ops,
    // Invariant, because the operations both take and make a `T`.
    field: PhantomData<fn(T) -> T>,
}

impl<T> Field<T> {
    /// The field type `T`, compared in the given way.
    #[inline]
    pub const fn of<W: Way>(_: W) -> Self
    where
        T: FieldType<W>,
    {
        Self { ops: const { &Ops::of::<T, W>() }, field: PhantomData }
    }

    /// Places the field in a struct. Only a pointer to a `T` coerces to `*mut T`, which proves the field's type.
    ///
    /// # Safety
    ///
    /// `field` points to a field of the struct that begins at `start`.
    pub const unsafe fn at(self, name: &'static str, start: *mut u8, field: *mut T) -> FieldAt {
        // SAFETY: both point into one struct.
        FieldAt { name, offset: unsafe { (field as *mut u8).offset_from(start) } as usize, ops: self.ops }
    }

    /// Whether `a` and `b` are the same value.
    #[inline]
    pub fn same(self, a: &T, b: &T) -> bool {
        // SAFETY: the operations are `T`'s.
        unsafe { (self.ops.same)(a as *const T as _, b as *const T as _) }
    }

    /// Hashes `value`, consistently with `same`.
    #[inline]
    pub fn hash(self, value: &T, hasher: &mut ValueHasher) {
        // SAFETY: the operations are `T`'s.
        unsafe { (self.ops.hash)(value as *const T as _, hasher) }
    }

    /// Clones `value`.
    #[inline]
    pub fn duplicate(self, value: &T) -> T {
        let mut clone = mem::MaybeUninit::<T>::uninit();
        // SAFETY: the operations are `T`'s, and `clone` initialises its target if it returns.
        unsafe {
            (self.ops.clone)(value as *const T as _, clone.as_mut_ptr().cast());
            clone.assume_init()
        }
    }

    /// Formats `value`.
    pub fn debug(self, value: &T) -> impl fmt::Debug {
        // SAFETY: the operations are `T`'s.
        fmt::from_fn(move |f| unsafe { (self.ops.debug)(value as *const T as _, f) })
    }
}

/// One row of a struct's table of fields.
#[derive(Clone, Copy)]
pub struct FieldAt {
    /// Empty in a tuple struct.
    pub(super) name: &'static str,
    pub(super) offset: usize,
    pub(super) ops: &'static Ops,
}
