use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(Hit)]
fn flinch(_: &Hit) {}

fn main() {}
