use cascade::prelude::*;

struct Hit;

#[reducer(on = Hit)]
fn flinch() {}

fn main() {}
