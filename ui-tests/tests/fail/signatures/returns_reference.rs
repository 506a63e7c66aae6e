use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
fn echo(hit: &Hit) -> &Hit {
    hit
}

fn main() {}
