use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Health(u32);

#[reducer(on = Hit)]
fn flinch(_: Facts<Health>) {}

fn main() {}
