//! Which types may be fields, and how each is compared.

use std::{fmt, hash::Hash};

use super::{Value, ValueHasher};

/// A way to compare a field. Being a type argument, it lets the blanket impls below coexist.
pub trait Way: Copy {}

macro_rules! ways {
    ($($(#[$doc:meta])* $way:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $way;
        impl Way for $way {}
    )*};
}

ways! {
    /// Through [`Value`].
    ByValue
    /// Through `Eq + Hash`.
    ByHash
    /// Through `PartialEq`, with no hash: `#[value(partial_eq)]`.
    ByPartialEq
    /// Not at all, as in an event.
    Uncompared
    /// Through code that a macro wrote for an enum.
    Generated
}

/// A type that can be a field when compared in the way `W`.
pub trait FieldType<W: Way>: Sized + Send + Sync {
    /// Whether the two count as one value.
    fn same(&self, other: &Self) -> bool;
    /// Hashes the value, consistently with `same`.
    fn hash(&self, hasher: &mut ValueHasher);
    /// Clones the value.
    fn duplicate(&self) -> Self;
    /// Clones the value over `target`, whose memory it may reuse.
    fn duplicate_over(&self, target: &mut Self) {
        *target = self.duplicate();
    }
    /// Formats the value.
    fn debug(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

macro_rules! field_types {
    ($($way:ident [$($bounds:tt)*] $same:expr, $hash:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Clone + fmt::Debug + Send + Sync + $($bounds)*> FieldType<$way> for T {
            #[inline]
            fn same(&self, other: &Self) -> bool {
                $same(self, other)
            }

            #[inline]
            fn hash(&self, hasher: &mut ValueHasher) {
                $hash(self, hasher);
            }

            #[inline]
            fn duplicate(&self) -> Self {
                self.clone()
            }

            #[inline]
            fn duplicate_over(&self, target: &mut Self) {
                target.clone_from(self);
            }

            fn debug(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.fmt(f)
            }
        }
    )*};
}

field_types! {
    ByValue [Value] Value::same, Value::hash_value;
    ByHash [Eq + Hash] PartialEq::eq, Hash::hash;
    ByPartialEq [PartialEq] PartialEq::eq, hash_nothing;
    Uncompared [] never_same, hash_nothing;
}

fn hash_nothing<T>(_: &T, hasher: &mut ValueHasher) {
    hasher.leave_gap();
}

fn never_same<T>(_: &T, _: &T) -> bool {
    false
}

/// The type of a `#[priority]` field.
#[diagnostic::on_unimplemented(
    message = "a `#[priority]` field must be an integer of up to 64 bits, not `{Self}`",
    label = "not such an integer",
    note = "to rank by something else, add an integer field that is computed from it"
)]
pub trait Priority {
    /// The value, in a type that holds every priority.
    fn widen(&self) -> i128;
}

macro_rules! priorities {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Priority for $type {
            #[inline]
            fn widen(&self) -> i128 {
                *self as i128
            }
        }
    )*};
}

priorities!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
