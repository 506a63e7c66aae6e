use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
fn flinch() -> u32 {
    1
}

fn main() {}
