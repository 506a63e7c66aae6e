use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[output]
struct Health(u32);

#[committer(on = Hit)]
fn wound(_: &mut Health) {}

#[committer(on = Hit)]
fn bruise(_: &mut Health) {}

#[cascade::schema(wound, bruise)]
struct Game;

fn main() {}
