use cascade::prelude::*;

#[reducer(on = Hit)]
fn flinch() {}

fn main() {}
