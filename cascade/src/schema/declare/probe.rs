//! Finds out, at a type's declaration, how it is cloned and how its fields are compared.

use std::marker::PhantomData;

use crate::{
    Value,
    base::{ByHash, ByValue, FieldType, Way},
    storage::{Field, OwnOps},
};

/// A way to compare a field, settled before the field's type is looked at. Otherwise the compiler would infer whichever
/// way the type allows, and report a mismatch of ways in place of what the type lacks.
pub struct Chosen<W>(W);

impl<W: Way> Chosen<W> {
    /// Describes a field of type `T` that is compared in this way.
    #[inline]
    pub const fn field<T: Plain<W>>(self) -> Field<T> {
        Field::of(self.0)
    }
}

/// Chooses a way for `T`: the inherent `WAY` if `T` is a [`Value`], else [`Fallback`]'s. The other
/// constants ask about other traits by the same means.
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// Chooses `way`, whatever `T` is.
    #[inline]
    pub const fn choose<W: Way>(way: W) -> Chosen<W> {
        Chosen(way)
    }
}

impl<T: Value> Probe<T> {
    /// Shadows the trait's constant.
    pub const WAY: Chosen<ByValue> = Chosen(ByValue);
}

impl<T: Clone> Probe<T> {
    /// Shadows the trait's constant.
    pub const OWN_OPS: OwnOps<T> = OwnOps::CLONE;
}

#[expect(drop_bounds, reason = "the question is about the type's own `Drop`, and not its fields'")]
impl<T: Drop> Probe<T> {
    /// Shadows the trait's constant.
    pub const HAS_DROP: bool = true;
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::de::DeserializeOwned + 'static> Probe<T> {
    /// Shadows the constant of [`OrNoCodec`](super::OrNoCodec).
    pub const CODEC: Option<super::Codec> = Some(super::Codec::of::<T>());
}

/// What [`Probe`] answers where its inherent constants do not apply.
pub trait Fallback<T> {
    /// `T` is no [`Value`].
    const WAY: Chosen<ByHash> = Chosen(ByHash);
    /// `T` is not `Clone`.
    const OWN_OPS: OwnOps<T> = OwnOps::NONE;
    /// `T` does not implement `Drop`.
    const HAS_DROP: bool = false;
}

impl<T> Fallback<T> for Probe<T> {}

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
