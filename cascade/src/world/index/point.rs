//! The types of position that a spatial index accepts.

/// A position in two or three dimensions.
///
/// Arrays and tuples of two or three floats, or integers of up to 32 bits, are points. So are
/// the vectors of `glam` and `bevy_math`, with the features of those names.
///
/// ```
/// struct Cell {
///     x: i32,
///     y: i32,
/// }
///
/// impl cascade::Point for Cell {
///     const DIMENSIONS: usize = 2;
///
///     fn coordinates(&self) -> [f64; 3] {
///         [self.x.into(), self.y.into(), 0.0]
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a point",
    label = "a spatial index needs a position",
    note = "use an array or tuple of 2 or 3 numbers or a vector of `glam` or Bevy, or implement `cascade::Point` for it"
)]
pub trait Point: 'static {
    /// 2 or 3.
    const DIMENSIONS: usize;

    /// The coordinates. In two dimensions the last is 0.
    fn coordinates(&self) -> [f64; 3];
}

macro_rules! points {
    ($([$($generics:tt)*] $type:ty, $dimensions:literal, |$point:pat_param| $coordinates:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Point for $type {
            const DIMENSIONS: usize = $dimensions;

            #[inline]
            fn coordinates(&self) -> [f64; 3] {
                let $point = *self;
                $coordinates
            }
        }
    )*};
}

points! {
    [T: Copy + Into<f64> + 'static] [T; 2], 2, |[x, y]| [x.into(), y.into(), 0.0];
    [T: Copy + Into<f64> + 'static] [T; 3], 3, |point| point.map(Into::into);
    [T: Copy + Into<f64> + 'static] (T, T), 2, |(x, y)| [x, y].coordinates();
    [T: Copy + Into<f64> + 'static] (T, T, T), 3, |(x, y, z)| [x, y, z].coordinates();
}

#[cfg(any(feature = "glam", feature = "bevy_math"))]
macro_rules! vectors {
    ($library:ident) => {
        vectors!($library, 2: Vec2 DVec2 IVec2 UVec2);
        vectors!($library, 3: Vec3 Vec3A DVec3 IVec3 UVec3);
    };
    ($library:ident, $dimensions:literal: $($type:ident)*) => {
        points! { $([] $library::$type, $dimensions, |vector| vector.to_array().coordinates();)* }
    };
}

#[cfg(feature = "glam")]
vectors!(glam);
#[cfg(feature = "bevy_math")]
vectors!(bevy_math);
