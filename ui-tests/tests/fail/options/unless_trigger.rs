use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit, unless = Hit)]
fn flinch() {}

fn main() {}
