use cascade::prelude::*;

#[fact]
fn hit() {}

fn main() {}
