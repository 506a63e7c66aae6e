use cascade::prelude::*;

#[fact(bag)]
enum Effect {
    Attack(u32),
    Rest,
}

#[reducer(on = Effect::Attack)]
fn flinch() {}

fn main() {}
