use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[output(policy = latest)]
struct Health(u32);

#[committer(on = Hit)]
fn wound(_: &mut Health) {}

fn main() {}
