use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Health(u32);

#[reducer(on = Hit)]
fn wound(health: &Health) -> Option<Health> {
    health.0.checked_sub(1).map(Health)
}

fn main() {}
