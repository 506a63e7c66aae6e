use cascade::prelude::*;

#[derive(Clone, Debug)]
struct Point(f32, f32);

#[output]
struct Position {
    at: Point,
}

fn main() {}
