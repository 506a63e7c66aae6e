use cascade::prelude::*;

#[fact]
struct Hit;

#[fact]
struct Spark;

#[reducer(on = Hit)]
fn shower() -> Vec<Spark> {
    vec![Spark]
}

fn main() {}
