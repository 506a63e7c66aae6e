//! The vtable of a stored type.

use std::{alloc::Layout, any::TypeId, fmt, marker::PhantomData, mem};

use super::field::{FieldAt, Ops, destructor};
use crate::base::{FieldType, Generated, ValueHasher, Way, ones};

/// All that storage knows of a type. A type that has a shape is `Send + Sync + 'static`.
pub struct Shape {
    pub(super) type_id: TypeId,
    // Not a `Layout`, which takes the compiler much longer to make for each type.
    pub(super) size: usize,
    align: usize,
    pub(super) drop: Option<unsafe fn(*mut u8)>,
    pub(super) own: Erased,
    body: Body,
}

enum Body {
    /// A struct needs no code of its own: its fields' operations are shared.
    Fields(&'static str, &'static [FieldAt]),
    Whole(&'static Ops),
}

/// The operations that belong to `T` itself, and not to its fields.
pub struct OwnOps<T>(Erased, PhantomData<fn(T) -> T>);

type Cloner = unsafe fn(*const u8, *mut u8);

/// [`OwnOps`] without the type.
pub(super) struct Erased {
    /// Clone into uninitialised memory, and clone over a value. If `None`, the value is cloned field by field.
    clone: Option<(Cloner, Cloner)>,
    pub priority: Option<unsafe fn(*const u8) -> i128>,
}

impl<T> OwnOps<T> {
    /// No operations of its own. The type is cloned as `#[derive(Clone)]` would do it.
    pub const NONE: Self = Self(Erased { clone: None, priority: None }, PhantomData);

    /// Adds the function that reads the `#[priority]` field.
    pub const fn with_priority(mut self, priority: fn(&T) -> i128) -> Self {
        // SAFETY: `&T` and `*const u8` are ABI-compatible, and callers pass a valid `T`.
        self.0.priority = Some(unsafe { mem::transmute::<fn(&T) -> i128, unsafe fn(*const u8) -> i128>(priority) });
        self
    }
}

impl<T: Clone> OwnOps<T> {
    pub(crate) const CLONE: Self = {
        // SAFETY: `Shape::clone_to` passes a `T`, and room for another.
        let clone: Cloner = |from, to| unsafe { (to as *mut T).write(T::clone(&*(from as *const T))) };
        let clone_over: Cloner = match mem::needs_drop::<T>() {
            // SAFETY: `Shape::clone_over` passes two different `T`s.
            true => |from, to| unsafe { T::clone_from(&mut *(to as *mut T), &*(from as *const T)) },
            false => clone,
        };
        Self(Erased { clone: Some((clone, clone_over)), priority: None }, PhantomData)
    };
}

impl Shape {
    /// The shape of a struct. Panics if `needs_own_clone` is set and `own` has no `Clone`.
    ///
    /// # Safety
    ///
    /// `fields` has every field of `T` once, and nothing else. Each is aligned, and `T` does not opt out
    /// of `Send` or `Sync`.
    #[track_caller]
    pub const unsafe fn of_struct<T: 'static>(
        name: &'static str,
        fields: &'static [FieldAt],
        own: OwnOps<T>,
        needs_own_clone: bool,
    ) -> Self {
        Self::new::<T>(Body::Fields(name, fields), own.0, needs_own_clone)
    }

    /// The shape of an enum. Panics if `needs_own_clone` is set and `own` has no `Clone`.
    #[track_caller]
    pub const fn of_enum<T: FieldType<Generated> + 'static>(own: OwnOps<T>, needs_own_clone: bool) -> Self {
        Self::new::<T>(Body::Whole(const { &Ops::of::<T, Generated>() }), own.0, needs_own_clone)
    }

    /// The shape of a type that is handled as a whole, through its `FieldType` impl.
    pub(crate) const fn of<T: FieldType<W> + 'static, W: Way>() -> Self {
        Self::new::<T>(Body::Whole(const { &Ops::of::<T, W>() }), OwnOps::<T>::NONE.0, false)
    }

    #[track_caller]
    const fn new<T: 'static>(body: Body, own: Erased, needs_own_clone: bool) -> Self {
        assert!(
            !needs_own_clone || own.clone.is_some(),
            "this type has `Drop` but no `Clone`, and cascade clones values: implement `Clone` for it, \
             without bounds beyond the type's own"
        );
        let (size, align) = (size_of::<T>(), align_of::<T>());
        Self { type_id: TypeId::of::<T>(), size, align, drop: destructor::<T>(), own, body }
    }

    pub(super) fn layout(&self) -> Layout {
        Layout::from_size_align(self.size, self.align).expect("they are those of a type")
    }

    /// Whether it is a struct without fields, so that all its values are the same.
    #[inline]
    pub(crate) fn is_unit(&self) -> bool {
        matches!(self.body, Body::Fields(_, []))
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    #[inline]
    pub(crate) fn needs_drop(&self) -> bool {
        self.drop.is_some()
    }

    pub(crate) fn id(&self) -> TypeId {
        self.type_id
    }

    /// # Safety
    ///
    /// Here and below, the pointers are to valid values of this shape's type.
    #[inline]
    pub(super) unsafe fn same(&self, a: *const u8, b: *const u8) -> bool {
        // SAFETY: each field's operations get that field.
        unsafe {
            match self.body {
                Body::Whole(ops) => (ops.same)(a, b),
                Body::Fields(_, fields) => {
                    fields.iter().all(|field| (field.ops.same)(a.add(field.offset), b.add(field.offset)))
                }
            }
        }
    }

    #[inline]
    pub(super) unsafe fn hash(&self, value: *const u8, hasher: &mut ValueHasher) {
        // SAFETY: each field's operations get that field.
        unsafe {
            match self.body {
                Body::Whole(ops) => (ops.hash)(value, hasher),
                Body::Fields(_, fields) => {
                    fields.iter().for_each(|field| (field.ops.hash)(value.add(field.offset), hasher))
                }
            }
        }
    }

    /// `to` must be uninitialised. After a panic it is uninitialised again.
    #[inline]
    pub(super) unsafe fn clone_to(&self, from: *const u8, to: *mut u8) {
        // SAFETY: each field's operations get that field, and the fields make up the whole value.
        unsafe {
            match (self.own.clone, &self.body) {
                (Some((clone, _)), _) | (None, &Body::Whole(&Ops { clone, .. })) => clone(from, to),
                (None, Body::Fields(_, fields)) => {
                    let mut partial = PartialClone { value: to, fields, done: 0 };
                    for field in *fields {
                        (field.ops.clone)(from.add(field.offset), to.add(field.offset));
                        partial.done += 1;
                    }
                    mem::forget(partial);
                }
            }
        }
    }

    /// `to` must be a different value from `from`. It stays valid if a field's `clone` panics.
    #[inline]
    pub(super) unsafe fn clone_over(&self, from: *const u8, to: *mut u8) {
        // SAFETY: as the caller has promised, for an array of one.
        unsafe { self.clone_each_over(from, to, 1) }
    }

    /// `clone_over` for two arrays, at each position whose bit is in `set`.
    #[inline(always)]
    pub(super) unsafe fn clone_each_over(&self, from: *const u8, to: *mut u8, set: u64) {
        let clone_part = |offset: usize, clone_over: Cloner| {
            for offset in ones(set).map(|position| position as usize * self.size + offset) {
                // SAFETY: `clone_over` gets the field that it belongs to, or the whole value.
                unsafe { clone_over(from.add(offset), to.add(offset)) };
            }
        };
        match (self.own.clone, &self.body) {
            (Some((_, clone_over)), _) | (None, &Body::Whole(&Ops { clone_over, .. })) => clone_part(0, clone_over),
            (None, Body::Fields(_, fields)) => {
                fields.iter().for_each(|field| clone_part(field.offset, field.ops.clone_over))
            }
        }
    }

    pub(super) unsafe fn debug(&self, value: *const u8, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |offset: usize, ops: &'static Ops| {
            // SAFETY: each field's operations get that field.
            fmt::from_fn(move |f| unsafe { (ops.debug)(value.add(offset), f) })
        };
        match self.body {
            Body::Whole(ops) => fmt::Debug::fmt(&part(0, ops), f),
            Body::Fields(name, fields) if fields.iter().any(|field| field.name.is_empty()) => {
                let mut tuple = f.debug_tuple(name);
                for field in fields {
                    tuple.field(&part(field.offset, field.ops));
                }
                tuple.finish()
            }
            Body::Fields(name, fields) => {
                let mut record = f.debug_struct(name);
                for field in fields {
                    record.field(field.name, &part(field.offset, field.ops));
                }
                record.finish()
            }
        }
    }
}

/// Drops the fields that have been cloned, if cloning the next one panics.
struct PartialClone {
    value: *mut u8,
    fields: &'static [FieldAt],
    done: usize,
}

impl Drop for PartialClone {
    fn drop(&mut self) {
        for field in &self.fields[..self.done] {
            // SAFETY: the field has been written, and nothing else drops it, since the value is never completed.
            field.ops.drop.inspect(|drop| unsafe { drop(self.value.add(field.offset)) });
        }
    }
}

/// The check that makes every typed view and every move sound.
#[inline]
pub(super) fn check_type(stored: TypeId, asked: TypeId) {
    #[cold]
    fn mismatch() -> ! {
        panic!("cascade: a container was used with a type that it does not hold")
    }
    if stored != asked {
        mismatch();
    }
}
