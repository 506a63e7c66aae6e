use cascade::prelude::*;

#[output]
struct Base(u32);

#[fact(bag)]
struct Hit;

#[derived]
fn max_health(_: &Base) -> Hit {
    Hit
}

fn main() {}
