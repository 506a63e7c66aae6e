use cascade::prelude::*;

#[output]
struct Speed(i32);

#[output(affected_by = Speed)]
struct Position(i32);

fn main() {}
