//! Equality and hashing that floats can take part in.

use std::{
    collections::{BTreeMap, VecDeque},
    hash::Hash,
    sync::Arc,
};

use arrayvec::ArrayVec;

use super::ValueHasher;
use crate::Entity;

/// A type that can be compared and hashed although it is not `Eq`, usually because it holds floats.
///
/// A field of a fact or output is `Eq + Hash` or a `Value`. Among floats, NaN is the same as NaN
/// and `0.0` as `-0.0`.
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
    /// Whether the two count as one value. This must be an equivalence.
    fn same(&self, other: &Self) -> bool;

    /// Feeds the value to `hasher`. Values that are the same must feed it the same.
    fn hash_value(&self, hasher: &mut ValueHasher);
}

macro_rules! by_eq {
    ($($type:ty),*) => {$(
        impl Value for $type {
            #[inline]
            fn same(&self, other: &Self) -> bool {
                self == other
            }

            #[inline]
            fn hash_value(&self, hasher: &mut ValueHasher) {
                self.hash(hasher);
            }
        }
    )*};
}

by_eq!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
by_eq!(bool, char, str, String, std::time::Duration, Entity);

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
                canonical.to_bits().hash(hasher);
            }
        }
    )*};
}

floats!(f32, f64);

impl<T: Value> Value for [T] {
    fn same(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.same(b))
    }

    fn hash_value(&self, hasher: &mut ValueHasher) {
        self.len().hash(hasher);
        self.iter().for_each(|item| item.hash_value(hasher));
    }
}

/// Implements `Value` through a view of the type that is one already.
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
    [T: Value + ?Sized] &T => |value| &**value;
    [T: Value + ?Sized] Box<T> => |value| &**value;
    [T: Value + ?Sized] Arc<T> => |value| &**value;
    [T: Value] Option<T> => |value| value.as_slice();
    [T: Value] Vec<T> => |value| value.as_slice();
    [T: Value, const N: usize] [T; N] => |value| value.as_slice();
    [T: Value, const N: usize] ArrayVec<T, N> => |value| value.as_slice();
    [T: Value, E: Value] Result<T, E> => |value| &(value.as_ref().ok(), value.as_ref().err());
    [T: Value] std::ops::Range<T> => |value| &(&value.start, &value.end);
    [T: Value] std::ops::RangeInclusive<T> => |value| &(value.start(), value.end());
}

impl<T: Value> Value for VecDeque<T> {
    fn same(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.same(b))
    }

    fn hash_value(&self, hasher: &mut ValueHasher) {
        self.len().hash(hasher);
        self.iter().for_each(|item| item.hash_value(hasher));
    }
}

impl<K: Eq + Hash, V: Value> Value for BTreeMap<K, V> {
    fn same(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.0 == b.0 && a.1.same(b.1))
    }

    fn hash_value(&self, hasher: &mut ValueHasher) {
        self.len().hash(hasher);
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

#[cfg(feature = "glam")]
mod glam_values {
    use glam::*;

    use super::{Value, ValueHasher};

    macro_rules! by_array {
        ($to_array:ident: $($type:ty),*) => {
            by_view! { $([] $type => |value| &value.$to_array();)* }
        };
    }

    by_array!(to_array: Vec2, Vec3, Vec3A, Vec4, Quat, DVec2, DVec3, DVec4, DQuat);
    by_array!(to_array: IVec2, IVec3, IVec4, UVec2, UVec3, UVec4);
    by_array!(to_cols_array: Mat2, Mat3, Mat3A, Mat4, Affine2, Affine3A);
    by_array!(to_cols_array: DMat2, DMat3, DMat4, DAffine2, DAffine3);
}
