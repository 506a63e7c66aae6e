use cascade::prelude::*;

#[fact]
struct Hit;

type Blow = Hit;

#[reducer(on = Hit, unless = Blow)]
fn flinch() {}

fn main() {}
