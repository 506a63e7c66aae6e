use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Shield;

#[reducer(on = Hit, unless = Shield)]
fn flinch() {}

fn main() {}
