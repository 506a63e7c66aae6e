use cascade::prelude::*;

#[fact]
struct Walk;

#[reducer(on = Walk)]
fn plan(_: Batch<(Entity, &Walk)>) {}

fn main() {}
