use cascade::prelude::*;

#[derive(Clone, Debug, PartialEq)]
struct Point(f32, f32);

#[fact]
struct Walk {
    to: Point,
}

#[reducer(on = Walk)]
fn plan(_: &Walk) {}

fn main() {}
