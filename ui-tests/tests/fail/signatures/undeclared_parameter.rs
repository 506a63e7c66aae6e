use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
fn flinch(_: &Helth) {}

fn main() {}
