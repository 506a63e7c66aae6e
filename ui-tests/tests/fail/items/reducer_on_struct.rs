use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
struct Flinch;

fn main() {}
