use cascade::prelude::*;

#[output]
struct Base(u32);

#[output]
struct MaxHealth(u32);

#[derived]
fn max_health(base: &Base) -> MaxHealth {
    MaxHealth(base.0)
}

#[derived]
fn base(max: &MaxHealth) -> Base {
    Base(max.0)
}

#[cascade::schema(max_health, base)]
struct Game;

fn main() {}
