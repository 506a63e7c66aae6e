use cascade::prelude::*;

#[derive(Clone, Debug)]
struct Point(f32, f32);

#[fact]
enum Order {
    Halt,
    Walk(Point),
}

fn main() {}
