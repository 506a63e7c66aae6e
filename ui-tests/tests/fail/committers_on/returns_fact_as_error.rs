use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[fact(bag)]
struct Heal;

#[output]
struct Health(u32);

#[committer(on = Hit)]
fn wound(_: &mut Health) -> Result<(), Heal> {
    Err(Heal)
}

fn main() {}
