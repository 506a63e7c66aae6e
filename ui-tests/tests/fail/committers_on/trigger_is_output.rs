use cascade::prelude::*;

#[output]
struct Health(u32);

#[committer(on = Health)]
fn wound(_: &mut Health) {}

fn main() {}
