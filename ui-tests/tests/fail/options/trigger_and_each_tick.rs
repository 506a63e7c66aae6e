use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit, each_tick)]
fn flinch() {}

fn main() {}
