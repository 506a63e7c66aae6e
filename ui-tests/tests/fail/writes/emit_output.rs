use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Health(u32);

#[reducer(on = Hit)]
fn wound(target: Entity, health: Emit<Health>) {
    health.emit(target, Health(0));
}

fn main() {}
