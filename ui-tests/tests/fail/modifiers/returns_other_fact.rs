use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
struct Heal;

#[modifier(Hit)]
fn absorb(_: Hit) -> Heal {
    Heal
}

fn main() {}
