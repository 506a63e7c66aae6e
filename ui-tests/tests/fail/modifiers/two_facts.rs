use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
struct Heal;

#[modifier(Hit, Heal)]
fn soften(hit: Hit) -> Hit {
    hit
}

fn main() {}
