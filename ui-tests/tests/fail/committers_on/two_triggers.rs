use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[fact(bag)]
struct Heal;

#[output]
struct Health(u32);

#[committer(on = [Hit, Heal])]
fn wound(_: &mut Health) {}

fn main() {}
