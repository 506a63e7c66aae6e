use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[modifier]
fn soften(hit: Hit) -> Hit {
    hit
}

fn main() {}
