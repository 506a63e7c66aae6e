use cascade::prelude::*;

#[output]
struct Health(u32);

#[fact]
struct Bite;

#[committer(on = Bite)]
fn bleed(health: &mut Health) {
    health.0 -= 1;
}

fn main() {}
