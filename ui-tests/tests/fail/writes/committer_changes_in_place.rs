use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Health(u32);

#[committer]
fn wound(_: &Hit, health: &mut Health) -> Health {
    Health(health.0 - 1)
}

fn main() {}
