//! The entry's `chain`, as a C library.

#[path = "../../entry/src/chain.rs"]
pub mod chain;
#[path = "../../entry/src/host.rs"]
mod host;

use std::convert::Infallible;

use cascade::ffi::Export;
use workloads::{Case, Engine, Workload, chain::Chain};

pub fn case() -> Case<Chain> {
    Chain::cases().into_iter().find(|case| case.name == "100k/1k").expect("`chain` has this case")
}

cascade::export!(Export::new(chain::Game).create(|()| Ok::<_, Infallible>(chain::Entry::new(&case().setup).sim)));
