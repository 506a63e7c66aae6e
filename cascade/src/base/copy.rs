//! `Clone` and `Copy`, where a derive will not do.

/// Implements `Copy` for a view or a handle, where a derive would require the type argument to be `Copy` too.
macro_rules! copy {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> Clone for $type {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($generics)*> Copy for $type {}
    };
}
pub(crate) use copy;

/// A `Clone` whose `clone_from` reuses the memory of each field. Leaving a field out is a compile error.
macro_rules! clone_fields {
    ([$($generics:tt)*] $type:ty: $($field:tt),*) => {
        impl<$($generics)*> Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use clone_fields;
