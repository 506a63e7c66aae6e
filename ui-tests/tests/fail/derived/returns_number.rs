use cascade::prelude::*;

#[output]
struct Base(u32);

#[derived]
fn max_health(base: &Base) -> u32 {
    base.0
}

fn main() {}
