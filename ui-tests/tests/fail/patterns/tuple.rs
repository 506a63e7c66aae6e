use cascade::prelude::*;

#[fact(bag)]
enum Effect {
    Attack(u32),
    Rest,
}

#[reducer(on = (Effect::Rest, ..))]
fn flinch() {}

fn main() {}
