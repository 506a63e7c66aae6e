use cascade::prelude::*;

#[output]
struct Base(u32);

#[derived]
fn max_health(_: &Base) {}

fn main() {}
