use cascade::prelude::*;

struct Hit;

#[reducer(on = Hit)]
fn flinch(_: &Hit) {}

fn main() {}
