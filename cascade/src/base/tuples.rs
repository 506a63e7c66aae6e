//! Generates impls for tuples.

/// Calls `$impl!(A 0, B 1, ..)` for each arity from 0 to 16.
macro_rules! for_each_tuple {
    ($impl:ident) => {
        $crate::base::for_each_tuple!(
            $impl [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15
        );
    };
    ($impl:ident [$($T:ident $index:tt)*]) => {
        $impl!($($T $index),*);
    };
    ($impl:ident [$($T:ident $index:tt)*] $Next:ident $next:tt $($rest:tt)*) => {
        $impl!($($T $index),*);
        $crate::base::for_each_tuple!($impl [$($T $index)* $Next $next] $($rest)*);
    };
}

pub(crate) use for_each_tuple;
