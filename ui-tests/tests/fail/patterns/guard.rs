use cascade::prelude::*;

#[fact(bag)]
enum Effect {
    Attack(u32),
    Rest,
}

#[reducer(on = Effect::Attack(power) if power > 3)]
fn flinch() {}

fn main() {}
