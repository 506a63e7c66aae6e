use cascade::prelude::*;

#[output]
struct Base(u32);

#[output]
struct MaxHealth(u32);

#[event]
struct Grew;

#[derived]
fn max_health(base: &Base, _: Publish<Grew>) -> MaxHealth {
    MaxHealth(base.0)
}

fn main() {}
