use cascade::prelude::*;

#[output]
struct Base(u32);

#[output]
struct MaxHealth(u32);

#[derived]
fn max_health(base: &Base, _: Option<&MaxHealth>) -> MaxHealth {
    MaxHealth(base.0)
}

fn main() {}
