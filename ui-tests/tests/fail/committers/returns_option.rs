use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Health(u32);

#[committer]
fn wound(_: &Hit) -> Option<Health> {
    None
}

fn main() {}
