use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
struct Heal;

#[reducer(on = Hit, priority = "high")]
fn mend(_: Then<Heal>) {}

fn main() {}
