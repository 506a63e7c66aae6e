use cascade::prelude::*;

#[output]
struct Health(u32);

#[modifier(Health)]
fn soften(health: Health) -> Health {
    health
}

fn main() {}
