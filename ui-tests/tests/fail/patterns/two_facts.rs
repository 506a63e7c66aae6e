use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
enum Effect {
    Attack(u32),
    Rest,
}

#[reducer(on = Effect::Rest | Hit(..))]
fn flinch() {}

fn main() {}
