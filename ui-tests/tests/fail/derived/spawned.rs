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

#[reducer(on = Hit)]
fn split(spawn: Spawn<(Base, MaxHealth)>) {
    spawn.spawn((Base(1), MaxHealth(1)));
}

#[cascade::schema(max_health, split)]
struct Game;

fn main() {}
