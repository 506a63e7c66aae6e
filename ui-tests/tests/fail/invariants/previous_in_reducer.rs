use cascade::prelude::*;

#[fact]
struct Pay;

#[output]
struct Purse(i32);

#[reducer(on = Pay)]
fn audit(_: Previous<Purse>) {}

fn main() {}
