use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Health(u32);

#[reducer(on = Hit)]
fn wound(health: &Health) {
    health.0 -= 1;
}

fn main() {}
