use cascade::prelude::*;

#[output]
struct Base(u32);

#[output]
struct MaxHealth(u32);

#[fact(bag)]
struct Hit;

#[derived]
fn max_health(base: &Base, _: Wait<Hit>) -> MaxHealth {
    MaxHealth(base.0)
}

fn main() {}
