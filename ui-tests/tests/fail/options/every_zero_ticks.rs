use cascade::prelude::*;

#[reducer(each_tick, every = 0)]
fn think() {}

fn main() {}
