use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
enum Effect {
    Attack(u32),
    Rest,
}

#[reducer(on = Hit, unless = Effect::Rest)]
fn flinch() {}

fn main() {}
