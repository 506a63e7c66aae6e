use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[output]
struct Health(u32);

#[reducer(on = Hit)]
fn wound(_: Then<Health>) {}

fn main() {}
