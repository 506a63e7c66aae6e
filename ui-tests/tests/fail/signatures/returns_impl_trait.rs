use cascade::prelude::*;

#[fact]
struct Hit;

#[fact]
struct Spark;

#[reducer(on = Hit)]
fn shower() -> impl Iterator<Item = Spark> {
    [Spark].into_iter()
}

fn main() {}
