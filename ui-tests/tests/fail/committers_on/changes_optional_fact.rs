use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[fact(bag)]
struct Heal;

#[committer(on = Hit)]
fn wound(_: &mut Option<Heal>) {}

fn main() {}
