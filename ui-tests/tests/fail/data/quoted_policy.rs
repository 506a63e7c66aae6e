use cascade::prelude::*;

#[output(policy = "latest")]
struct Position(i32);

fn main() {}
