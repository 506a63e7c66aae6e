use cascade::prelude::*;

#[output(policy = newest)]
struct Position(i32);

fn main() {}
