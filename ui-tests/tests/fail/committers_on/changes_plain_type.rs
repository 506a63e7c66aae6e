use cascade::prelude::*;

#[fact(bag)]
struct Hit;

struct Health(u32);

#[committer(on = Hit)]
fn wound(_: &mut Health) {}

fn main() {}
