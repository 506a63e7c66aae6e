//! The types of `glam` and `bevy_math` as values.
//!
//! Bevy's vectors come from an older `glam` than the feature of that name, so they are other types.

use super::{Value, ValueHasher};

macro_rules! by_array {
    ($library:ident, $to_array:ident: $($type:ident)*) => {
        by_view! { $([] $library::$type => |value| &value.$to_array();)* }
    };
}

macro_rules! vectors_and_matrices {
    ($library:ident) => {
        by_array!($library, to_array: Vec2 Vec3 Vec3A Vec4 Quat DVec2 DVec3 DVec4 DQuat);
        by_array!($library, to_array: IVec2 IVec3 IVec4 UVec2 UVec3 UVec4);
        by_array!($library, to_cols_array: Mat2 Mat3 Mat3A Mat4 Affine2 Affine3 Affine3A);
        by_array!($library, to_cols_array: DMat2 DMat3 DMat4 DAffine2 DAffine3);
    };
}

#[cfg(feature = "glam")]
vectors_and_matrices!(glam);

#[cfg(feature = "bevy_math")]
vectors_and_matrices!(bevy_math);

#[cfg(feature = "bevy_math")]
by_array!(bevy_math, to_array: Dir2 Dir3 Dir3A Dir4);

#[cfg(feature = "bevy_math")]
by_view! {
    [] bevy_math::AspectRatio => |value| &value.ratio();
    [] bevy_math::Rot2 => |value| &(value.cos, value.sin);
    [] bevy_math::Isometry2d => |value| &(value.rotation, value.translation);
    [] bevy_math::Isometry3d => |value| &(value.rotation, value.translation);
    [] bevy_math::Rect => |value| &(value.min, value.max);
    [] bevy_math::IRect => |value| &(value.min, value.max);
    [] bevy_math::URect => |value| &(value.min, value.max);
}
