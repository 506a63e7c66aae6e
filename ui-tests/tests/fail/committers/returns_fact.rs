use cascade::prelude::*;

#[fact]
struct Hit;

#[fact]
struct Died;

#[committer]
fn wound(_: &Hit) -> Died {
    Died
}

fn main() {}
