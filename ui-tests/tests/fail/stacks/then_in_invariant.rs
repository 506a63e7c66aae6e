use cascade::prelude::*;

#[fact(bag)]
struct Heal;

#[output]
struct Health(u32);

#[invariant]
fn is_alive(_: &Health, _: Then<Heal>) -> bool {
    true
}

fn main() {}
