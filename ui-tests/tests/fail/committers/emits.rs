use cascade::prelude::*;

#[fact]
struct Hit;

#[fact]
struct Died;

#[output]
struct Health(u32);

#[committer]
fn wound(_: &Hit, _: Emit<Died>) -> Health {
    Health(0)
}

fn main() {}
