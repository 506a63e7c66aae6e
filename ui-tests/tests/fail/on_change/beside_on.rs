use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[output]
struct Health(u32);

#[reducer(on = Hit, on_change = Health)]
fn flinch() {}

fn main() {}
