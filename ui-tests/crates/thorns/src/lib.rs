//! Turns wounds into hits. With `armour`, which turns hits into wounds, it makes a cycle.

/// The feature.
#[cascade::feature]
pub mod rules {
    use armour::rules::{Hit, Wound};
    use cascade::prelude::*;

    #[reducer(on = Wound)]
    fn prick() -> Hit {
        Hit
    }
}
