//! Turns hits into wounds. With `thorns`, which turns wounds into hits, it makes a cycle.

pub use cascade;

/// The feature.
#[cascade::feature]
pub mod rules {
    use cascade::prelude::*;

    /// A blow.
    #[fact(set)]
    pub struct Hit;

    /// How many blows landed.
    #[fact]
    pub struct Wound(pub usize);

    #[reduce_when(Hit)]
    fn absorb(hits: Facts<Hit>) -> Wound {
        Wound(hits.len())
    }
}
