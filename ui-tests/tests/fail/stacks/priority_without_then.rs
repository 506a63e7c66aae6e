use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
struct Heal;

#[reducer(on = Hit, priority = 1)]
fn mend(_: Emit<Heal>) {}

fn main() {}
