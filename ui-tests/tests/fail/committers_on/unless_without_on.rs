use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[fact(bag)]
struct Heal;

#[output]
struct Health(u32);

#[committer(unless = Heal)]
fn wound(_: &Hit) -> Health {
    Health(0)
}

fn main() {}
