use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[output]
struct Health(u32);

#[reducer(on_change = Health)]
fn flinch(_: Previous<Hit>) {}

fn main() {}
