use cascade::prelude::*;

#[output]
struct Health(u32);

#[reducer(on_change = Health)]
fn cap(health: &mut Health) {
    health.0 = 9;
}

fn main() {}
