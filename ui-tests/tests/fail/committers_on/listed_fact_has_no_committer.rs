use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[fact(bag)]
struct Heal;

#[output(affected_by = [Hit, Heal])]
struct Health(u32);

#[committer(on = Hit)]
fn wound(_: &mut Health) {}

#[cascade::schema(wound)]
struct Game;

fn main() {}
