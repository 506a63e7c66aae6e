use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[modifier(Hit)]
fn soften(_: Hit) {}

fn main() {}
