use cascade::prelude::*;

#[fact]
struct Walk;

#[reducer(on = Walk)]
fn collide(_: &Walk, _: &State) {}

fn main() {}
