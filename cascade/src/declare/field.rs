//! Which types may be fields, and how each is compared.

use std::{fmt, hash::Hash, marker::PhantomData};

use super::{Value, ValueHasher};
use crate::storage::Field;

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

/// A way that is settled before the field's type is looked at. Otherwise the compiler would infer
/// whichever way the type allows, and report a mismatch of ways in place of what the type lacks.
pub struct Chosen<W>(W);

impl<W: Way> Chosen<W> {
    /// The field type `T`.
    #[inline]
    pub const fn field<T: Plain<W>>(self) -> Field<T> {
        Field::of(self.0)
    }
}

/// Chooses a way for `T`: the inherent `WAY` if `T` is a [`Value`], else [`OrByHash`]'s.
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// This way, whatever `T` is.
    #[inline]
    pub const fn choose<W: Way>(way: W) -> Chosen<W> {
        Chosen(way)
    }
}

impl<T: Value> Probe<T> {
    /// Shadows the trait's constant.
    pub const WAY: Chosen<ByValue> = Chosen(ByValue);
}

/// The fallback of [`Probe`].
pub trait OrByHash {
    /// Used when the inherent constant does not apply.
    const WAY: Chosen<ByHash> = Chosen(ByHash);
}

impl<T> OrByHash for Probe<T> {}

/// [`FieldType`], with an error that lists no implementors.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a fact, output or event",
    label = "not a plain value that cascade can compare",
    note = "a field is `Clone + Debug + Send + Sync`, and in a fact or output also `Eq + Hash` or `cascade::Value`",
    note = "for your own type, derive those; if it holds floats, derive `Value` in place of `Eq + Hash`",
    note = "in place of a `HashMap` or `HashSet`, use a `BTreeMap` or `BTreeSet`",
    note = "for a foreign type that has only `PartialEq`, mark the field `#[value(partial_eq)]`",
    note = "`Cell`, `Mutex` and atomics are refused, as only a committer may change state: store the plain value"
)]
pub trait Plain<W: Way>: FieldType<W> {}

#[diagnostic::do_not_recommend]
impl<T: FieldType<W>, W: Way> Plain<W> for T {}

/// A type that can be a field when compared in the way `W`.
pub trait FieldType<W: Way>: Sized + Send + Sync {
    /// Whether the two count as one value.
    fn same(&self, other: &Self) -> bool;
    /// Hashes the value, consistently with `same`.
    fn hash(&self, hasher: &mut ValueHasher);
    /// Clones the value.
    fn duplicate(&self) -> Self;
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
