use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[committer(on = Hit)]
fn wound(_: &mut Hit) {}

fn main() {}
