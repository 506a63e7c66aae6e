use cascade::prelude::*;

#[output]
struct Base(u32);

#[output]
struct MaxHealth(u32);

#[fact(bag)]
struct Hit;

#[derived]
fn max_health(base: &Base) -> MaxHealth {
    MaxHealth(base.0)
}

#[committer(on = Hit)]
fn maim(max: &mut MaxHealth) {
    max.0 -= 1;
}

#[cascade::schema(max_health, maim)]
struct Game;

fn main() {}
