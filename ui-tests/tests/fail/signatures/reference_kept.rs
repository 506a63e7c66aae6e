use std::sync::OnceLock;

use cascade::prelude::*;

#[fact]
struct Hit;

static FIRST: OnceLock<&Hit> = OnceLock::new();

#[reducer(on = Hit)]
fn remember(hit: &Hit) {
    FIRST.get_or_init(|| hit);
}

fn main() {}
