use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Health(u32);

type Target<'a> = &'a mut Health;

#[reducer(on = Hit)]
fn wound(_: Target) {}

fn main() {}
