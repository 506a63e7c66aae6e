use cascade::prelude::*;

#[fact]
struct Hit;

#[fact]
struct Died;

#[reducer(on = Hit)]
fn announce(_: Publish<Died>) {}

fn main() {}
