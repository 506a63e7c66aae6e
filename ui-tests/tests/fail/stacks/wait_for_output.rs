use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[output]
struct Health(u32);

#[reducer(on = Hit)]
fn ask(_: Wait<Health>) {}

fn main() {}
