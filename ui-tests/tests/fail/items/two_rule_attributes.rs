use cascade::prelude::*;

#[fact]
struct Hit;

#[fact]
struct Burn;

#[reducer(on = Hit)]
#[reducer(on = Burn)]
fn flinch() {}

fn main() {}
