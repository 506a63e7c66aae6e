use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
struct Heal;

#[output]
struct Health(u32);

#[committer]
fn wound(hit: &Hit, _: Then<Heal>) -> Health {
    Health(hit.0)
}

fn main() {}
