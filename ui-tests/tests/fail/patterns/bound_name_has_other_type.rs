use cascade::prelude::*;

#[fact(bag)]
struct Heal;

#[fact(bag)]
enum Effect {
    Attack(u32),
    Rest,
}

#[reducer(on = Effect::Attack(power))]
fn flinch(power: i8) -> Option<Heal> {
    (power > 3).then_some(Heal)
}

fn main() {}
