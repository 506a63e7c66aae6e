use cascade::prelude::*;

#[fact(bag)]
enum Effect {
    Attack(u32),
    Rest,
}

#[reducer(on = Effect::Atack(..))]
fn flinch() {}

fn main() {}
