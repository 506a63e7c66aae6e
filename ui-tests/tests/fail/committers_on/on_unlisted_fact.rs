use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[fact(bag)]
struct Heal;

#[output(affected_by = Heal)]
struct Health(u32);

#[committer(on = Hit)]
fn wound(_: &mut Health) {}

fn main() {}
