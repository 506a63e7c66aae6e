use cascade::prelude::*;

#[output]
struct Health(u32);

#[reducer(on = Health)]
fn watch(_: &Health) {}

fn main() {}
