//! The vtable of a stored type.

use std::{alloc::Layout, any::TypeId, fmt, mem};

use super::field::{FieldAt, Ops};
use crate::base::{FieldType, ValueHasher, Way, ones};

/// All that storage knows of a type. A type that has a shape is `Send + Sync + 'static`.
pub struct Shape {
    pub(super) type_id: TypeId,
    pub(super) layout: Layout,
    pub(super) drop: Option<unsafe fn(*mut u8)>,
    pub(super) priority: Option<unsafe fn(*const u8) -> i128>,
    body: Body,
}

enum Body {
    /// A struct needs no code of its own: its fields' operations are shared.
    Fields(&'static str, &'static [FieldAt]),
    Whole(&'static Ops),
}

impl Shape {
    /// The shape of a struct.
    ///
    /// # Safety
    ///
    /// `fields` lists every field of `T` once, with its true type and offset; `T` is not packed,
    /// and does not opt out of `Send` or `Sync`.
    pub const unsafe fn of_struct<T: 'static>(
        name: &'static str,
        fields: &'static [FieldAt],
        priority: Option<fn(&T) -> i128>,
    ) -> Self {
        Self::new(Body::Fields(name, fields), priority)
    }

    /// The shape of a type that brings its own operations, such as an enum.
    pub const fn of<T: FieldType<W> + Send + Sync + 'static, W: Way>(priority: Option<fn(&T) -> i128>) -> Self {
        Self::new(Body::Whole(const { &Ops::of::<T, W>() }), priority)
    }

    const fn new<T: 'static>(body: Body, priority: Option<fn(&T) -> i128>) -> Self {
        type Erased = Option<unsafe fn(*const u8) -> i128>;
        Self {
            type_id: TypeId::of::<T>(),
            layout: Layout::new::<T>(),
            drop: if mem::needs_drop::<T>() {
                // SAFETY: containers pass a pointer to a `T` that they own and then forget.
                Some(|value| unsafe { value.cast::<T>().drop_in_place() })
            } else {
                None
            },
            // SAFETY: `&T` and `*const u8` are ABI-compatible, and callers pass a valid `T`.
            priority: unsafe { mem::transmute::<Option<fn(&T) -> i128>, Erased>(priority) },
            body,
        }
    }

    /// Whether it is a struct without fields, so that all its values are the same.
    #[inline]
    pub(crate) fn is_unit(&self) -> bool {
        matches!(self.body, Body::Fields(_, []))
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
        self.each_part(|offset, ops| unsafe { (ops.hash)(value.add(offset), hasher) });
    }

    /// `to` is uninitialised. If a field's `clone` panics, the earlier fields leak.
    #[inline]
    pub(super) unsafe fn clone_to(&self, from: *const u8, to: *mut u8) {
        // SAFETY: each field's operations get that field, and the fields are all of the value.
        self.each_part(|offset, ops| unsafe { (ops.clone)(from.add(offset), to.add(offset)) });
    }

    /// `to` is another value, and stays valid if a field's `clone` panics.
    #[inline]
    pub(super) unsafe fn clone_over(&self, from: *const u8, to: *mut u8) {
        // SAFETY: each field's operations get that field.
        self.each_part(|offset, ops| unsafe { (ops.clone_over)(from.add(offset), to.add(offset)) });
    }

    /// `clone_over` for those values of two arrays whose positions are the bits of `set`.
    #[inline(always)]
    pub(super) unsafe fn clone_each_over(&self, from: *const u8, to: *mut u8, set: u64) {
        let size = self.layout.size();
        self.each_part(|offset, &Ops { clone_over, .. }| {
            for offset in ones(set).map(|position| position as usize * size + offset) {
                // SAFETY: each field's operations get that field.
                unsafe { clone_over(from.add(offset), to.add(offset)) };
            }
        });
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

    #[inline]
    fn each_part(&self, mut visit: impl FnMut(usize, &Ops)) {
        match self.body {
            Body::Whole(ops) => visit(0, ops),
            Body::Fields(_, fields) => fields.iter().for_each(|field| visit(field.offset, field.ops)),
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
