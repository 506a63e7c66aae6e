use cascade::prelude::*;

#[output]
struct Base(u32);

#[fact(bag)]
struct Hit;

#[output(affected_by = Hit)]
struct MaxHealth(u32);

#[derived]
fn max_health(base: &Base) -> MaxHealth {
    MaxHealth(base.0)
}

#[cascade::schema(max_health)]
struct Game;

fn main() {}
