use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
fn remember(_: &'static Hit) {}

fn main() {}
