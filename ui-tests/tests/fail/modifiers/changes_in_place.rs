use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[modifier(Hit)]
fn soften(hit: &mut Hit) {
    hit.0 /= 2;
}

fn main() {}
