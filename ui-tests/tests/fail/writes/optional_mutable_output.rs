use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Health(u32);

#[reducer(on = Hit)]
fn wound(_: Option<&mut Health>) {}

fn main() {}
