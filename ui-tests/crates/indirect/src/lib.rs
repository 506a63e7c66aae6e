//! Uses every kind of macro, in nested modules, without depending on cascade.

#![deny(warnings)]

use armour::cascade;

/// Imports nothing itself.
#[cascade::feature]
pub mod archery {
    /// The types and the rule.
    pub mod range {
        use crate::cascade::prelude::*;

        /// An angle.
        #[derive(Clone, Debug, Named, Value)]
        pub struct Angle(pub f32);

        /// An arrow flies.
        #[fact(bag)]
        pub struct Shot(pub Angle);

        /// How many have flown.
        #[output]
        pub struct Shots(pub u32);

        #[committer(on = Shot)]
        fn count(shots: &mut Shots) {
            shots.0 += 1;
        }
    }
}

mod all {
    crate::cascade::register!(crate::archery);
}

/// All of the rules.
#[cascade::schema(all)]
pub struct Game;
