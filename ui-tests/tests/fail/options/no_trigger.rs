use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer]
fn flinch(_: &Hit) {}

fn main() {}
