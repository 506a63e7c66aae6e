use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
fn flinch<const TIMES: u32>() {}

fn main() {}
