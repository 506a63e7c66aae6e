use cascade::prelude::*;

#[fact]
struct Hit;

#[committer]
fn wound(_: &Hit) {}

fn main() {}
