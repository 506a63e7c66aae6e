//! Equality that floats can take part in, and the numbers that each type feeds a hash.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, VecDeque},
    hash::{Hash, Hasher},
    sync::Arc,
    time::Duration,
};

use arrayvec::ArrayVec;

use super::ValueHasher;
use crate::Entity;

/// A type that can be compared and hashed although it is not `Eq`, usually because it holds floats.
///
/// A field of a fact or output is `Eq + Hash` or a `Value`. Among floats, NaN is the same as NaN
/// and `0.0` as `-0.0`, though the [state hash](crate::Simulation::state_hash) tells them apart.
///
/// Unlike std's `Hash`, what a `Value` feeds the hasher does not depend on the compiler or the platform.
///
/// ```
/// # use cascade::prelude::*;
/// #[derive(Clone, Debug, Value)]
/// struct Point {
///     x: f32,
///     y: f32,
/// }
///
/// assert!(Point { x: f32::NAN, y: 0.0 }.same(&Point { x: f32::NAN, y: -0.0 }));
/// ```
pub trait Value {
    /// Whether the two count as one value. This must be reflexive, symmetric and transitive.
    fn same(&self, other: &Self) -> bool;

    /// Feeds the value to `hasher`. Two values that are the [`same`](Self::same) must feed it the same data.
    ///
    /// Pass a float on to its own `hash_value`, which knows whether this hasher wants its exact bits.
    fn hash_value(&self, hasher: &mut ValueHasher);
}

macro_rules! by_eq {
    ($($type:ty: $write:expr,)*) => {$(
        impl Value for $type {
            #[inline]
            fn same(&self, other: &Self) -> bool {
                self == other
            }

            #[inline]
            fn hash_value(&self, hasher: &mut ValueHasher) {
                let write: fn(&mut ValueHasher, &Self) = $write;
                write(hasher, self);
            }
        }
    )*};
}

macro_rules! numbers {
    ($($type:ty: $write:ident),*) => {
        by_eq! { $($type: |hasher, &value| hasher.$write(value as _),)* }
    };
}

numbers!(u8: write_u8, u16: write_u16, u32: write_u32, u64: write_u64, u128: write_u128, usize: write_u64);
numbers!(i8: write_i8, i16: write_i16, i32: write_i32, i64: write_i64, i128: write_i128, isize: write_i64);
numbers!(bool: write_u8, char: write_u32);

by_eq! {
    Entity: |hasher, entity| (entity.slot(), entity.generation()).hash_value(hasher),
    str: |hasher, text| {
        hasher.write_bytes(text.as_bytes());
        // No text has this byte, so it marks the end.
        hasher.write_u8(0xff);
    },
}

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Value for $type {
            #[inline]
            fn same(&self, other: &Self) -> bool {
                self == other || (self.is_nan() && other.is_nan())
            }

            #[inline]
            fn hash_value(&self, hasher: &mut ValueHasher) {
                // Adding zero turns -0.0 into 0.0.
                let canonical = if self.is_nan() { <$type>::NAN } else { self + 0.0 };
                if hasher.is_exact() { *self } else { canonical }.to_bits().hash_value(hasher);
            }
        }
    )*};
}

floats!(f32, f64);

macro_rules! sequences {
    ($($type:ty),*) => {$(
        impl<T: Value> Value for $type {
            fn same(&self, other: &Self) -> bool {
                self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.same(b))
            }

            fn hash_value(&self, hasher: &mut ValueHasher) {
                self.len().hash_value(hasher);
                self.iter().for_each(|item| item.hash_value(hasher));
            }
        }
    )*};
}

sequences!([T], VecDeque<T>, BTreeSet<T>);

/// Implements `Value` by delegating to a view of the type that is already a `Value`.
macro_rules! by_view {
    ($([$($generics:tt)*] $type:ty => |$value:ident| $view:expr;)*) => {$(
        impl<$($generics)*> Value for $type {
            #[inline]
            fn same(&self, other: &Self) -> bool {
                let $value = self;
                let ours = $view;
                let $value = other;
                Value::same(ours, $view)
            }

            #[inline]
            fn hash_value(&self, hasher: &mut ValueHasher) {
                let $value = self;
                Value::hash_value($view, hasher);
            }
        }
    )*};
}

by_view! {
    [] String => |value| value.as_str();
    [] Duration => |value| &(value.as_secs(), value.subsec_nanos());
    [T: Value + ToOwned + ?Sized] Cow<'_, T> => |value| &**value;
    [T: Value + ?Sized] &T => |value| &**value;
    [T: Value + ?Sized] Box<T> => |value| &**value;
    [T: Value] Option<T> => |value| value.as_slice();
    [T: Value] Vec<T> => |value| value.as_slice();
    [T: Value, const N: usize] [T; N] => |value| value.as_slice();
    [T: Value, const N: usize] ArrayVec<T, N> => |value| value.as_slice();
    [T: Value, E: Value] Result<T, E> => |value| &(value.as_ref().ok(), value.as_ref().err());
    [T: Value] std::ops::Range<T> => |value| &(&value.start, &value.end);
    [T: Value] std::ops::RangeInclusive<T> => |value| &(value.start(), value.end());
}

impl<T: Value + ?Sized> Value for Arc<T> {
    #[inline]
    fn same(&self, other: &Self) -> bool {
        T::same(self, other)
    }

    #[inline]
    fn hash_value(&self, hasher: &mut ValueHasher) {
        // A shared value takes no extra memory, so measuring skips it.
        if !hasher.is_measuring() || Self::strong_count(self) == 1 {
            T::hash_value(self, hasher);
        }
    }
}

impl<K: Eq + Hash, V: Value> Value for BTreeMap<K, V> {
    fn same(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.0 == b.0 && a.1.same(b.1))
    }

    fn hash_value(&self, hasher: &mut ValueHasher) {
        self.len().hash_value(hasher);
        for (key, value) in self {
            key.hash(hasher);
            value.hash_value(hasher);
        }
    }
}

macro_rules! tuple {
    ($($T:ident $index:tt),*) => {
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($T: Value),*> Value for ($($T,)*) {
            #[inline]
            fn same(&self, other: &Self) -> bool {
                true $(&& self.$index.same(&other.$index))*
            }

            #[inline]
            fn hash_value(&self, hasher: &mut ValueHasher) {
                $(self.$index.hash_value(hasher);)*
            }
        }
    };
}

crate::base::for_each_tuple!(tuple);

// Declared after the macros, because the module uses them.
#[cfg(any(feature = "glam", feature = "bevy_math"))]
mod math;
