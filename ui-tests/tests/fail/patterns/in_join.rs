use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
enum Effect {
    Attack(u32),
    Rest,
}

#[reduce_when(Hit, Effect::Attack(..))]
fn flinch() {}

fn main() {}
