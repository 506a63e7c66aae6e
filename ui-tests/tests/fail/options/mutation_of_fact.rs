use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Mutation<Hit>)]
fn watch() {}

fn main() {}
