use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[output]
struct Health(u32);

#[committer(on = Hit, also_when_missing = Hit)]
fn wound(_: &mut Health) {}

fn main() {}
