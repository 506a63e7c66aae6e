//! One feature with more rules than a diagram shows.

use cascade::prelude::*;

#[fact]
struct Ping;

macro_rules! rules {
    ($($rule:ident)*) => {
        $(
            #[reducer(on = Ping)]
            fn $rule() {}
        )*

        #[cascade::schema($($rule),*)]
        pub struct Crowded;
    };
}

rules!(
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
    d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 last
);
