use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
struct Heal;

#[reducer(on = Hit, priority)]
fn mend(_: Then<Heal>) {}

fn main() {}
