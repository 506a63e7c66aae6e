use cascade::prelude::*;

#[output]
struct Base(u32);

#[output]
struct MaxHealth(u32);

#[output]
struct Gear;

#[derived]
fn max_health(base: &Base, _: &mut Gear) -> MaxHealth {
    MaxHealth(base.0)
}

fn main() {}
