use cascade::prelude::*;

#[output]
struct Base(u32);

#[output]
struct MaxHealth(#[index(unique)] u32);

#[derived]
fn max_health(base: &Base, _: StateOf<MaxHealth>) -> MaxHealth {
    MaxHealth(base.0)
}

fn main() {}
