use cascade::prelude::*;

#[fact]
struct Walk;

#[fact]
struct Step;

#[reducer(on = Walk)]
fn plan(_: &Walk, _: &mut Emit<Step>) {}

fn main() {}
