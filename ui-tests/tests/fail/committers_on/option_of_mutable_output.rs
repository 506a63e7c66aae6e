use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[output]
struct Health(u32);

#[committer(on = Hit)]
fn wound(_: Option<&mut Health>) {}

fn main() {}
