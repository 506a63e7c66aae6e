use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Health(u32);

#[committer]
fn wound(_: &Hit, _: Later<Hit>) -> Health {
    Health(0)
}

fn main() {}
