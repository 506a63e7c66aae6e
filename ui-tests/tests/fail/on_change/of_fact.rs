use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[reducer(on_change = Hit)]
fn flinch() {}

fn main() {}
